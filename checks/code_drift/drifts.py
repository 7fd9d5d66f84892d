"""Decides which notes must be held against which code. The finder is loaded only if there is a claim to test."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from memtend.checks.code_drift.made_by_skills import without_what_skills_make
from memtend.checks.code_drift.reading import Setting
from memtend.checks.code_drift.verdicts import Drift, Verdicts, claims_by_trigger, recall, remember, triggers_of
from memtend.checks.context import Change, Context
from memtend.code.files import Code
from memtend.code.history import ChangeHistory
from memtend.notes.document import Document, is_markdown
from memtend.stores.instructions import scope_of
from memtend.stores.store import Store
from memtend.text.globs import matches
from memtend.text.paths import folder_of, is_within, within

Notes = Mapping[Document, Setting]
_FILES_OF_TOOLS = (".gitignore", ".gitattributes", ".memtend", ".pre-commit", ".secrets")


def drifts(stores: Sequence[Store], context: Context) -> Iterator[tuple[Store, Drift]]:
    """Yields the drift of all stores. Those that are about the same code share one reading of it."""
    by_code: dict[Code, list[Store]] = {}
    for store in stores:
        by_code.setdefault(context.code_of(store), []).append(store)
    for code, own in by_code.items():
        wanted = [
            store for store in own if code.repo and (store.layout.is_instructions or _has_had_code(code, context))
        ]
        current = [(note, store) for store in wanted for note in store.current_notes if not _is_archived(note, store)]
        store_of = {note.path: store for note, store in current}
        notes = {note: setting_of(note, store, code) for note, store in current}
        too_long = (note for note in context.in_focus(notes) if note.is_too_long_to_trace)
        code.unknown.update(f"{note.path} is too long to be held against the code." for note in too_long)
        found = _of_change(notes, code, context, context.change) if context.change else _of_tree(notes, code, context)
        found = [drift for drift in found if not _is_a_link_between_notes(drift, store_of[drift.note], code)]
        found = without_what_skills_make(found, store_of, code)
        ignored = code.ignored({path for drift in found for path in drift.unless_ignored})
        for drift in _merged(drift for drift in found if ignored.isdisjoint(drift.unless_ignored)):
            yield store_of[drift.note], drift


def setting_of(note: Document, store: Store, code: Code) -> Setting:
    is_instructions, is_on_demand = store.layout.is_instructions, store.roles[note.path] == "on-demand"
    if code.is_apart:
        return Setting(is_instructions=is_instructions, is_on_demand=is_on_demand)
    scope = scope_of(note.path) if is_instructions else store.site.project
    bases = scope, store.site.project, "", note.folder, folder_of(store.skills.get(note.path, note.path))
    return Setting(tuple(dict.fromkeys(bases)), scope and f"{scope}/", is_instructions, is_on_demand)


def _is_archived(note: Document, store: Store) -> bool:
    """An instruction file that was put away with its folder is a record."""
    return store.layout.is_instructions and bool(re.search(r"(?i)(?:^|/)[._]?(?:archived?|attic)/", note.path))


def _has_had_code(code: Code, context: Context) -> bool:
    """A repo of nothing but notes has no code that they could be about."""

    def has_any(paths: Iterable[str]) -> bool:
        return any(not is_markdown(path) and not path.startswith(_FILES_OF_TOOLS) for path in paths)

    return has_any(code.tree.paths) or has_any(context.change.removed if context.change else code.history.revisions)


def _of_tree(notes: Notes, code: Code, context: Context) -> list[Drift]:
    if not (wanted := context.in_focus(notes)):
        return []
    memo, settings = recall(code), {note.path: setting for note, setting in notes.items()}
    for path in [path for path, own in memo.notes.items() if own.setting != settings.get(path, own.setting)]:
        del memo.notes[path]
    verdicts = {path: own for path, own in memo.notes.items() if memo.triggers.isdisjoint(own.triggers)}
    unknown = set(memo.unknown)
    if stale := {note: notes[note] for note in wanted if note.path not in verdicts}:
        from memtend.checks.code_drift.finder import Finder

        finder = Finder(code, context)
        verdicts |= finder.judge(stale, memo)
        unknown |= finder.unknown
    if stale or memo.changed:
        private = {
            note.path
            for note in stale
            if not _may_be_stored(note, verdicts[note.path], context, note.path in memo.notes)
        }
        remember(code, {path: own for path, own in verdicts.items() if path not in private}, unknown)
    code.unknown |= unknown
    code.note_limits()
    ended = (sorted(verdicts[note.path].ended.items()) for note in wanted)
    return [drift for own in ended for _, drift in own if drift]


def _may_be_stored(note: Document, verdicts: Verdicts, context: Context, is_known: bool) -> bool:
    """No cache may hold a private number from a note, or a credential from the name of a file."""
    reports = list(filter(None, verdicts.ended.values()))
    words = {*verdicts.witnesses.values(), *(word for each in reports for word in (each.path, *each.unless_ignored))}
    words.update(*(each.message.split() for each in reports), (key for key in verdicts.triggers if key[:1] == "="))
    is_cleared = is_known or note.may_be_cached
    is_private = not is_cleared and (note.error or (note.cache and note.cache.is_private(note.text)))
    return not is_private and all(context.masked(word) == word for word in words)


def _of_change(notes: Notes, code: Code, context: Context, change: Change) -> list[Drift]:
    """A change answers for what it removes from under any note, and for the facts that it writes."""
    is_plain_change = len(change.parents) == 1
    written = {n: notes[n] for n in context.in_focus(notes) if is_plain_change and _may_gain_a_claim(n, change)}
    touched: Notes = {}
    if notes and change.alters_code and not code.is_apart:
        history = ChangeHistory(
            code.listing, [Code(code.repo, tree).listing for tree in change.parents], change.renamed
        )
        triggers = triggers_of((each for step in history.steps for each in step.changes), code, only_lost_lines=True)
        touched = {n: own for n, own in notes.items() if triggers and triggers & claims_by_trigger(n, own).keys()}
    if not touched and not written:
        return []
    from memtend.checks.code_drift.finder import Finder

    finder = Finder(code, context)
    found = list(finder.ended_by(change, touched, triggers, history)) if touched else []
    found += finder.written_by(change, written) if written else []
    code.unknown |= finder.unknown
    return found


def _may_gain_a_claim(note: Document, change: Change) -> bool:
    """Tells whether the change writes a line with any sign of a name, a path or a number."""
    if not change.after(note.path):
        return False
    earlier = change.earlier(note)
    lines = set(note.text[note.header.body_start :].split("\n")) - set(earlier.text.split("\n") if earlier else ())
    return any(re.search(r"[`/_\d]|--\w|[a-z][A-Z]|\w\.(?!md\b)\w", line) for line in lines)


def _is_a_link_between_notes(drift: Drift, store: Store, code: Code) -> bool:
    """Such links are for the index-rot check."""
    layout, path = store.layout, drift.path
    if drift.rule != "missing-path" or code.is_apart or layout.is_instructions or not is_markdown(path):
        return False
    has_own_folder = not store.site.shared_folder or bool(layout.topic_folder)
    return has_own_folder and is_within(path, store.topic_folder) and matches(within(path, store.root), layout.members)


def _merged(found: Iterable[Drift]) -> list[Drift]:
    """Makes one drift of those that cite one thing, and drops one whose places all have another."""
    by_note: dict[str, dict[tuple[str, str], Drift]] = {}
    for drift in sorted(found, key=lambda drift: (not drift.cause, not drift.edits)):
        own = by_note.setdefault(drift.note, {})
        taken = [place for other in own.values() for place in other.places]
        if any(all(place.end <= other.start or other.end <= place.start for other in taken) for place in drift.places):
            key = drift.rule, drift.path if drift.rule == "missing-path" and "*" not in drift.cited else drift.cited
            if first := own.get(key):
                lines, edits = tuple(sorted({*first.lines, *drift.lines})), [*first.edits, *drift.edits]
                drift = first._replace(places=[*first.places, *drift.places], lines=lines, edits=edits)
            own[key] = drift
    return [drift for own in by_note.values() for drift in own.values()]
