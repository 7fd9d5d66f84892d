"""Programs that some tests need and that pip does not install."""

import os
import shutil

import pytest


def program(*names):
    """The first of these on PATH. Without one a developer's run skips the test, and a CI run fails it."""
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    reason = f"{names[0]} is not on PATH; install it, or see `make tools`"
    if os.environ.get("CI", "").lower() in ("true", "1"):
        pytest.fail(reason)
    pytest.skip(reason)
