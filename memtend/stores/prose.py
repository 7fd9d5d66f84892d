"""What a note says, as plain lines. Counting words needs no parsing, which matters when every note is read."""

from __future__ import annotations

from memtend.notes.check_tails import without_checks
from memtend.notes.document import Document


def body_text(note: Document, notices: tuple[str, ...]) -> str:
    """The masked text with frontmatter, comments, checks and the layout's notices blanked. Lines keep their numbers."""
    start = note.header.body_start
    body = without_checks(note.text[start:])
    if "<!--" in body:
        first, *rest = body.split("<!--")
        pieces = (piece.partition("-->") for piece in rest)
        body = " ".join([first, *(_blank(inside) + after if closed else inside for inside, closed, after in pieces)])
    if notices:
        body = "\n\n".join(
            _blank(paragraph) if paragraph.lstrip("\n>*_ ").startswith(notices) else paragraph
            for paragraph in body.split("\n\n")
        )
    return _blank(note.text[:start]) + body


def _blank(text: str) -> str:
    return "\n" * text.count("\n")
