"""Gives a note's prose as plain lines without parsing it, which matters when the words of every note are counted."""

from memtend.notes.check_tails import without_checks
from memtend.notes.document import Document


def body_text(note: Document, notices: tuple[str, ...]) -> str:
    """Returns the masked text with frontmatter, comments, checks and notices blanked. Lines keep their numbers."""
    start = note.header.body_start
    body = without_checks(note.text[start:])
    if "<!--" in body:
        first, *rest = body.split("<!--")
        pieces = (piece.partition("-->") for piece in rest)
        body = " ".join([first, *(_only_newlines(text) + after if closed else text for text, closed, after in pieces)])
    if notices:
        body = "\n\n".join(
            _only_newlines(paragraph) if paragraph.lstrip("\n>*_ ").startswith(notices) else paragraph
            for paragraph in body.split("\n\n")
        )
    return _only_newlines(note.text[:start]) + body


def _only_newlines(text: str) -> str:
    return "\n" * text.count("\n")
