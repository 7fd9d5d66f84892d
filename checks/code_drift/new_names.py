"""Finds the new name of something in the step that took the old one away."""

from __future__ import annotations

import re
from collections import Counter

from memtend.checks.code_drift.claims import LONGEST_LINE, Evidence, Successor, offsets_of
from memtend.store.code import Code
from memtend.store.history import Revision, Step

_MOST_RENAMES = 10
_MOST_LINES = 20


def new_name(name: str, evidence: Evidence, code: Code) -> Successor:
    """Its name today, through any chain of renames within its file."""
    step, path, before = evidence.step, evidence.path, evidence.before
    for _ in range(_MOST_RENAMES):
        path, after = _file_after(step, path, code)
        if not (name := _renamed_to(name, before, after)):
            break
        today = path if path in code.files or path not in code.history.removals else _path_today(path, code)
        if offsets_of(name, code.text(today)):
            return Successor(name, today)
        later = (revision for revision in code.history.revisions[path] if revision.step.number < step.number)
        if not (last := next((one for one in later if offsets_of(name, _text_before(one, code))), None)):
            break
        step, before = last.step, _text_before(last, code)
    return Successor()


def _text_before(revision: Revision, code: Code) -> str:
    return code.text(revision.change.path, revision.change.old_blob) if revision.change.old_blob else ""


def _path_today(path: str, code: Code) -> str:
    return code.history.fates([path])[path].new_path or path


def _file_after(step: Step, path: str, code: Code) -> tuple[str, str]:
    """Its path and text. A class is often renamed together with its file."""
    changes = {change.path: change for change in step.changes}
    if changes[path].status == "D":
        path = code.history.renames(step).get(path, path)
    return path, code.text_after(Revision(step, changes[path])) if path in changes else ""


def _renamed_to(name: str, before: str, after: str) -> str:
    """The one new word that stands where the name stood, in lines that are otherwise the same.

    `def a():` and `def b():` alone prove nothing, so it takes two such lines, or one with the same line below it.
    """
    old, new = ([line.strip() for line in text.split("\n") if line.strip()] for text in (before, after))
    word = r"[\w-]+" if "-" in name else r"\w+"
    votes: Counter[str] = Counter()
    mentions = [(number, line) for number, line in enumerate(old) if name in line and len(line) < LONGEST_LINE]
    for number, line in mentions[:_MOST_LINES]:
        if not (places := offsets_of(name, line)):
            continue
        opening, rest = line[: places[0]], line[places[0] + len(name) :]
        for other, candidate in enumerate(new):
            found = candidate.startswith(opening) and re.match(word, candidate[len(opening) :])
            if found and candidate == opening + found[0] + rest.replace(name, found[0]):
                below = [line.replace(name, found[0]) for line in old[number + 1 : number + 2]]
                votes[found[0]] += 1 + (below == new[other + 1 : other + 2])
    ranked = [(count, word) for word, count in votes.most_common() if not offsets_of(word, before)]
    is_clear = ranked and ranked[0][0] >= 2 and all(count < ranked[0][0] for count, _ in ranked[1:])
    return ranked[0][1] if is_clear else ""
