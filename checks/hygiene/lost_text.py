"""Finds text that an agent lost while it rewrote a file."""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from memtend.checks.context import Change, Context, NoteContext
from memtend.checks.rule import Finding, Rule, excerpt
from memtend.notes.document import Document, is_markdown
from memtend.stores.store import Store
from memtend.text.markers import BULLET
from memtend.text.word_data import phrase_pattern, word_list

_FACTS = "- Retry once.\n- Wait a second first.\n- Use a fresh token.\n"
LOST_TEXT = Rule(
    "lost-text",
    "hygiene",
    summary="A change that wipes most of a store or of a large topic, or leaves “rest unchanged” in place of text. "
    "A trimmed instruction file, or a note that is cut short by tool-call markup, is only reported",
    why="Agents rewrite whole files, and what they did not write again is gone without a word.",
    action="Bring the text back from git. If it was meant to go, retire the topic with `memtend fix archive`, "
    "or add `<!-- memtend: ignore-file lost-text -->` to a file that stays.",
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
_FEWEST_IN_AN_EMPTIED_FILE, _FEWEST_IN_A_SKILL = 50, 20
_RUN = 4
"""Text has moved, and is not lost, where this many words in a row stand somewhere else."""

_STATUS_PAGE = r"(?i)(?:^|[-_])(?:status|current|progress|todo|handoff)(?:[-_]|$)"
"""A file with such a name is there to be rewritten."""
_ENTRY = rf"(?:{BULLET}|\|) +\**(?:\[\[|\[[^\]]*\]\([^)]*\.md\))"
_DATA = __package__, "data/words.toml"
_TOOL_TAG = r"</(?:antml:)?(content|parameter|invoke|function_calls|new_string|file_text|tool_call|write_to_file)>"


def tool_markup(note: Document) -> Iterator[Finding]:
    """Reports a closing tag of a tool call that nothing opened, which shows that the call leaked into the note."""
    opened = ""
    for number, line in _prose_lines(note) if "</" in note.text and re.search(_TOOL_TAG, note.text) else ():
        for tag in re.finditer(_TOOL_TAG, line):
            if not re.search(rf"<(?:antml:)?{tag[1]}[ >]", opened + line[: tag.start()]):
                message = f"holds {tag[0]} from an agent's tool call, so the note may be cut short"
                hint = "Finish what the note was saying, and remove the markup."
                yield replace(LOST_TEXT.finding(note.path, number, message, hint, key=tag[0]), is_advice=True)
                return
        opened += line


def placeholders(note: Document, context: NoteContext) -> Iterator[Finding]:
    """Reports a line such as "rest unchanged". It blocks only if the change lost text."""
    lowered = note.text.lower()
    if not any(sign in lowered for sign in word_list(*_DATA, "signs")):
        return
    for number, line in _prose_lines(note, longest=120):
        if _is_placeholder(line):
            earlier = context.earlier
            lost = _lost(_words(earlier), _runs([note])) if earlier else 0
            if context.role == "on-demand" and lost < _FEWEST_IN_A_SKILL:
                continue  # A skill shows such lines in its templates.
            message = f"“{excerpt(line)}” stands in place of text" + f", and {lost:,} words are gone" * bool(lost)
            found = LOST_TEXT.finding(note.path, number, message, _hint([note.path]), key=line.strip())
            yield replace(found, is_advice=not lost)


def _is_placeholder(line: str) -> bool:
    """Tells whether the whole line says that text is left out. Brackets or an ellipsis allow vaguer words."""
    words = " ".join(re.findall(r"\w+", line.lower()))
    is_marked = bool(re.match(r"[\s>*_-]*(?:[\[(<{]|\.\.\.|…|//|# \.\.\.)", line)) and "](" not in line
    if phrase_pattern(*_DATA, "placeholder").fullmatch(words):
        return is_marked or bool(phrase_pattern(*_DATA, "outright").search(words))
    return is_marked and bool(phrase_pattern(*_DATA, "marked").fullmatch(words))


def wiped(store: Store, context: Context, change: Change) -> Iterator[Finding]:
    """Reports a change that wipes most of a store or of a topic. In instruction files, only an emptied one blocks."""
    edited = ((change.earlier(note), note) for note in context.in_focus([*store.indexes, *store.topics]))
    shrunk = {old.path: new for old, new in edited if old and not new.error and 2 * len(new.text) < len(old.text)}
    before = change.before(store) if shrunk or any(map(is_markdown, change.removed)) else None
    notes = [*before.indexes, *before.topics] if before else []
    gone = change.removed.difference(change.renamed)
    hit = {note.path: _words(note) for note in notes if note.path in gone or note.path in shrunk}
    may_be_trimmed = store.layout.is_instructions
    emptied = {path for path, new in shrunk.items() if may_be_trimmed and all(b.kind == "heading" for b in new.blocks)}
    if not emptied and len(hit) < _FEWEST_TOPICS and sum(map(len, hit.values())) < _SMALLEST_STORE:
        return
    kept = _runs({*filter(None, map(change.after, filter(is_markdown, context.focus or ()))), *store.notes})
    lost = {path: _lost(words, kept) for path, words in hit.items()}
    whole, total = sum(len(_words(note)) for note in notes), sum(lost.values())
    has_shrunk = sum(len(_words(note)) for note in (*store.indexes, *store.topics)) < (1 - _MOST_OF_A_STORE) * whole
    if len(hit) > 1 and has_shrunk and total > _MOST_OF_A_STORE * whole and not emptied:
        there = next((note.path for note in store.notes if note.path not in change.removed), notes[0].path)
        message = f"this change removes {total:,} of the store's {whole:,} words, in {len(hit):,} files"
        hint = _hint(list(hit), has_a_file=there not in change.removed)
        yield replace(LOST_TEXT.finding(there, 1, message, hint), is_advice=may_be_trimmed)
        return
    for path in sorted(shrunk.keys() & hit.keys()):
        size, least = len(hit[path]), _FEWEST_IN_AN_EMPTIED_FILE if path in emptied else _LARGE_TOPIC
        is_status_page = store.is_status_page(shrunk[path]) or re.search(_STATUS_PAGE, shrunk[path].stem)
        if size >= least and lost[path] > _MOST_OF_A_TOPIC * size and not is_status_page:
            message = f"this change removes {lost[path]:,} of its {size:,} words, and they went nowhere else"
            found = LOST_TEXT.finding(path, 1, message, _hint([path]))
            yield replace(found, is_advice=may_be_trimmed and path not in emptied)


def _hint(paths: Sequence[str], *, has_a_file: bool = True) -> str:
    """Words the hint. With no file left to hold a comment, only the config can let the change pass."""
    named = shlex.join(paths) if len(paths) == 1 or len(shlex.join(paths)) < 40 else "FILE…"
    way_out = "add `<!-- memtend: ignore-file lost-text -->`" if has_a_file else "set `rules.lost-text.blocks = false`"
    return f"`git restore --source HEAD -- {named}` brings it back (in a PR, use its base). To drop it, {way_out}."


def _prose_lines(note: Document, longest: int | None = None) -> Iterator[tuple[int, str]]:
    """Yields each line outside code blocks with its number, and with `code` in place of any span of code."""
    for number, line in enumerate(note.text.split("\n"), 1):
        if line and number not in note.code_lines and len(line) <= (longest or len(line)):
            yield number, re.sub(r"(`+)[^`]*\1", "`code`", line) if "`" in line else line


def _words(note: Document) -> list[str]:
    """Returns the words outside frontmatter and index entries. Each character of CJK text counts as one."""
    lines = note.text[note.header.body_start :].lower().split("\n")
    return re.findall(
        r"[\u3040-\u9fff\uac00-\ud7af]|[^\W_\u3040-\u9fff\uac00-\ud7af]+",
        "\n".join(line for line in lines if not re.match(_ENTRY, line)),
    )


def _runs(notes: Iterable[Document]) -> set[tuple[str, ...]]:
    return {tuple(words[at : at + _RUN]) for words in map(_words, notes) for at in range(len(words))}


def _lost(words: Sequence[str], kept: set[tuple[str, ...]]) -> int:
    """Counts the words that are in no run that is kept."""
    starts = (at for at in range(len(words)) if tuple(words[at : at + _RUN]) in kept)
    return len(words) - len({at for start in starts for at in range(start, min(start + _RUN, len(words)))})
