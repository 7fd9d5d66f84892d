"""Finds text that an agent lost while it rewrote a file."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from memtend.checks.context import Change, Context, NoteContext
from memtend.checks.hygiene.prose import prose_lines
from memtend.checks.rule import Finding, Rule, excerpt
from memtend.notes.document import Document, is_markdown
from memtend.stores.store import Store

_FACTS = "- Retry once.\n- Wait a second first.\n- Use a fresh token.\n"
LOST_TEXT = Rule(
    "lost-text",
    "hygiene",
    summary="A change that wipes most of a store or of a large topic, or leaves “rest unchanged” in place of text. "
    "Without blocking, a note that is cut short by tool-call markup",
    why="Agents rewrite whole files, and what they did not write again is gone without a word.",
    action="Bring the text back from git. If it was meant to go, add `<!-- memtend: ignore-file lost-text -->`.",
    acceptance="The text is back, has moved, or is marked as removed on purpose.",
    earlier={"retries.md": _FACTS},
    bad={"retries.md": "- Retry once.\n\n[... rest unchanged ...]\n"},
    good={"retries.md": _FACTS},
    blocks=True,
    severity="error",
)
_LARGE_TOPIC, _MOST_OF_A_TOPIC = 400, 0.7
_SMALLEST_STORE, _FEWEST_TOPICS, _MOST_OF_A_STORE = 300, 5, 0.6
"""Sizes are in words. A store counts with that many words or that many topics."""
_RUN = 4
"""Text has moved, and is not lost, where this many words in a row stand somewhere else."""

_STATUS_PAGE = r"(?i)(?:^|[-_])(?:status|current|progress|todo|handoff)(?:[-_]|$)"
"""By its name it is there to be rewritten."""
_ENTRY = r"[-*|] +\**(?:\[\[|\[[^\]]*\]\([^)]*\.md\))"
_TEXT = r"(?:content|text|file|entries|entry|sections?|notes?|lines|items|rules|facts|document|topic|list|memory|code)"
_LEFT_OUT = r"(?:unchanged|the same|as before|as is|as above|omitted|elided|truncated|preserved|retained|kept|here)"
_WHICH = r"(?:rest|remainder|remaining|existing|previous|prior|earlier|original|other|everything else)"
_PLACEHOLDER = (
    rf"(?:keep |all |the )*(?:{_WHICH}(?: of)?(?: the| this)?(?: \w+){{0,2}}?(?: {_TEXT})?"
    rf"(?: (?:is|are|remains?|stays?|goes|go|left))? {_LEFT_OUT}(?: \w+){{0,3}}|(?:{_TEXT} )?{_LEFT_OUT} for brevity)"
)
_MARKED_PLACEHOLDER = (
    rf"(?:keep |all |the )*{_WHICH}(?: of)?(?: the| this)?(?: \w+)? {_TEXT}|(?:{_TEXT} )?(?:unchanged|truncated)"
)
_SIGNS = ("unchanged", "same", "omitted", "elided", "truncated", "existing", "rest ", "previous", "remain", "brevity")
_TOOL_TAG = r"</(?:antml:)?(content|parameter|invoke|function_calls|new_string|file_text|tool_call|write_to_file)>"


def findings_in(note: Document, context: NoteContext) -> Iterator[Finding]:
    yield from _tool_markup(note)
    yield from _placeholders(note, context)


def _tool_markup(note: Document) -> Iterator[Finding]:
    """A closing tag that nothing opened. The note itself is what the agent meant to pass between the two."""
    opened = ""
    for number, line in prose_lines(note) if "</" in note.text and re.search(_TOOL_TAG, note.text) else ():
        for tag in re.finditer(_TOOL_TAG, line):
            if not re.search(rf"<(?:antml:)?{tag[1]}[ >]", opened + line[: tag.start()]):
                message = f"holds {tag[0]} from an agent's tool call, so the note may be cut short"
                hint = "Finish what the note was saying, and remove the markup."
                yield replace(LOST_TEXT.finding(note.path, number, message, hint, key=tag[0]), is_advice=True)
                return
        opened += line


def _placeholders(note: Document, context: NoteContext) -> Iterator[Finding]:
    lowered = note.text.lower()
    if not any(sign in lowered for sign in _SIGNS):
        return
    for number, line in prose_lines(note, longest=120):
        if _is_placeholder(line):
            earlier = context.earlier
            lost = _lost(_words(earlier), _runs([note])) if earlier else 0
            message = f"“{excerpt(line)}” stands in place of text" + f", and {lost:,} words are gone" * bool(lost)
            found = LOST_TEXT.finding(note.path, number, message, _hint([note.path], note.path), key=line.strip())
            yield replace(found, is_advice=not lost)


def _is_placeholder(line: str) -> bool:
    """It fills its line. Without brackets or an ellipsis, it must say outright that text is left out."""
    words = " ".join(re.findall(r"\w+", line.lower()))
    is_marked = bool(re.match(r"[\s>*_-]*(?:[\[(<{]|\.\.\.|…|//|# \.\.\.)", line)) and "](" not in line
    if re.fullmatch(_PLACEHOLDER, words):
        return is_marked or bool(re.search(rf"\b{_TEXT}\b|^(?:the )?rest unchanged$", words) and "here" not in words)
    return is_marked and bool(re.fullmatch(_MARKED_PLACEHOLDER, words))


def wiped(store: Store, context: Context, change: Change) -> Iterator[Finding]:
    edited = ((change.earlier(note), note) for note in context.in_focus([*store.indexes, *store.topics]))
    shrunk = [(old, new) for old, new in edited if old and not new.error and 2 * len(new.text) < len(old.text)]
    if not shrunk and not any(map(is_markdown, change.removed)):
        return
    before = change.before(store)
    notes = [*before.indexes, *before.topics] if before else []
    gone = [note for note in notes if note.path in change.removed and note.path not in change.renamed]
    if not before or not (shrunk or gone):
        return
    olds = {old.path for old, _ in shrunk}
    hit = [note for note in notes if note in gone or note.path in olds]
    sizes = {note: len(_words(note)) for note in hit}
    total = sum(sizes.values())
    if max(sizes.values(), default=0) < _LARGE_TOPIC and len(hit) < _FEWEST_TOPICS and total < _SMALLEST_STORE:
        return
    written = filter(None, map(change.after, filter(is_markdown, context.focus or ())))
    kept = _runs({*written, *store.notes})
    lost = {note: _lost(_words(note), kept) for note in hit}
    whole = sum(len(_words(note)) for note in notes)
    has_shrunk = sum(len(_words(note)) for note in (*store.indexes, *store.topics)) < (1 - _MOST_OF_A_STORE) * whole
    if len(hit) > 1 and has_shrunk and sum(lost.values()) > _MOST_OF_A_STORE * whole:
        there = next((note.path for note in store.notes if note.path not in change.removed), notes[0].path)
        message = f"this change removes {sum(lost.values()):,} of the store's {whole:,} words, in {len(hit):,} files"
        yield LOST_TEXT.finding(
            there, 1, message, _hint([note.path for note in hit], "" if there in change.removed else there)
        )
        return
    for old, new in shrunk:
        note = before.documents.get(old.path, old)
        if (
            sizes.get(note, 0) >= _LARGE_TOPIC
            and lost[note] > _MOST_OF_A_TOPIC * sizes[note]
            and not (store.is_status_page(new) or re.search(_STATUS_PAGE, new.stem))
        ):
            message = f"this change removes {lost[note]:,} of its {sizes[note]:,} words, and they went nowhere else"
            yield LOST_TEXT.finding(new.path, 1, message, _hint([new.path], new.path))


def _hint(paths: Sequence[str], marked_in: str) -> str:
    """`marked_in` is a file that stays."""
    named = shlex.join(paths) if len(paths) <= 5 else "FILE…"
    way_out = f"add `<!-- memtend: ignore-file lost-text -->` to {marked_in}"
    way_out = way_out if marked_in else "set `rules.lost-text.blocks = false` in .memtend.toml"
    return (
        f"`git restore --source HEAD -- {named}` brings it back; in a pull request, name its base for HEAD. "
        f"If it was meant to go, archive it with `memtend fix archive`, or {way_out}."
    )


def _words(note: Document) -> list[str]:
    """Without frontmatter, and without the lines that only list a topic. Each character of CJK text counts as one."""
    lines = note.text[note.header.body_start :].lower().split("\n")
    return re.findall(
        r"[\u3040-\u9fff\uac00-\ud7af]|[^\W_\u3040-\u9fff\uac00-\ud7af]+",
        "\n".join(line for line in lines if not re.match(_ENTRY, line)),
    )


def _runs(notes: Iterable[Document]) -> set[tuple[str, ...]]:
    return {tuple(words[at : at + _RUN]) for words in map(_words, notes) for at in range(len(words))}


def _lost(words: Sequence[str], kept: set[tuple[str, ...]]) -> int:
    """How many of the words are in no run that is kept."""
    starts = (at for at in range(len(words)) if tuple(words[at : at + _RUN]) in kept)
    return len(words) - len({at for start in starts for at in range(start, min(start + _RUN, len(words)))})
