"""The URL and revision from which a teammate's pre-commit can fetch memtend."""

from __future__ import annotations

import json
import re
from importlib import metadata
from typing import NamedTuple
from urllib.parse import urlsplit

from memtend.errors import MemtendError
from memtend.git import wiring
from memtend.git.repo import Repo

_SCP_STYLE = re.compile(r"(?:[\w.-]+@)?(\w[\w.-]+):(?!//|:)[^\s@]+")
_RELEASE_TAG = re.compile(r"v?\d+(?:\.\d+)+")
_LOCAL = "it names a place on this machine, which would block every commit of a teammate who lacks it"


class Origin(NamedTuple):
    url: str
    rev: str


def choose_origin(repo: Repo, url: str | None, rev: str | None) -> Origin | None:
    """What the command line names, completed from how this memtend was installed. None if nothing can be shared."""
    installed = _installed_from()
    if url is None:
        if installed and not why_unshareable(installed.url):
            return Origin(installed.url, rev or installed.rev)
        if rev:
            raise MemtendError("--rev needs --repo-url, since this memtend was not installed from a shareable git URL")
        return None
    url = url.removeprefix("git+")
    if (reason := why_unshareable(url)) == _LOCAL:
        return None
    if reason:
        raise MemtendError(f"--repo-url: {reason}. Leave the option out to install for this clone alone")
    rev = rev or (installed.rev if installed and installed.url == url else wiring.remote_head(repo, url))
    if not rev:
        raise MemtendError("--repo-url: git could not read the newest commit there; check the URL, or give --rev")
    return Origin(url, rev)


def why_unshareable(url: str) -> str | None:
    """Never quotes the URL, which may hold a credential."""
    scp_style = None if url.startswith("file:") else _SCP_STYLE.fullmatch(url)
    try:
        parts = urlsplit(f"ssh://{scp_style[1]}" if scp_style else url)
    except ValueError:
        return "it is no URL"
    has_password = parts.password or re.match(r"[\w.-]+:[^/@]+@", url)
    if has_password or parts.query or (parts.username and parts.scheme != "ssh"):
        return "it holds a credential, which must not go into a tracked file"
    if parts.scheme not in ("https", "http", "ssh", "git") or parts.hostname in (None, "localhost", "127.0.0.1", "::1"):
        return _LOCAL
    return None


def _installed_from() -> Origin | None:
    """Installers record a git URL in `direct_url.json` (PEP 610)."""
    try:
        record = json.loads(metadata.distribution("memtend").read_text("direct_url.json") or "{}")
    except (metadata.PackageNotFoundError, ValueError):
        return None
    vcs = record.get("vcs_info", {})
    if vcs.get("vcs") != "git" or record.get("subdirectory"):
        return None
    asked = vcs.get("requested_revision", "")
    return Origin(record["url"], asked if _RELEASE_TAG.fullmatch(asked) else vcs["commit_id"])
