"""Quotes a user's text in Markdown output."""

from __future__ import annotations

import re

from memtend.report.terminal import plain


def code(text: str) -> str:
    """A code span, in which a note's words can be no link, image, mention or HTML."""
    text = plain(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
