"""Follows a name or a path through the renames that `renames` can prove, to what it is called today."""

from collections import Counter
from collections.abc import Sequence

from memtend.checks.code_drift.claims import Ending, has_word
from memtend.checks.code_drift.renames import FileEdit, is_same_file, new_name
from memtend.code.files import Code, as_text, is_code
from memtend.code.history import FileChange, History, Step
from memtend.text.paths import is_within, within

_MOST_RENAMES = 10
_MOST_FILES_PROVEN = 20
"""A folder's new name is proven by this many of its files."""


def name_today(name: str, end: Ending, code: Code) -> tuple[str, str]:
    """Returns the name at the end of a chain of proven renames within its file, and that file. Both may be empty."""
    step, path, history = end.step, end.path, end.history
    for _ in range(_MOST_RENAMES):
        declaring, *users = _edits_with(name, step, path, history, code)
        if not (name := new_name(name, declaring, users)):
            break
        path = declaring.path
        today = path if path in code.files else path_today(path, history, code) or path
        if has_word(name, code.text(today)):
            return name, today
        later = (revision for revision in history.revisions[path] if revision.step.number < step.number)
        if not (last := next((one for one in later if has_word(name, text_before(one.change, code))), None)):
            break
        step = last.step
    return "", ""


def text_before(change: FileChange, code: Code) -> str:
    return code.text(change.path, change.old_blob) if change.old_blob else ""


def text_after(change: FileChange, code: Code) -> str:
    return "" if change.status == "D" else code.text(change.path, change.blob)


def path_today(path: str, history: History, code: Code) -> str:
    """Returns where a removed file is today, if each rename on the way kept what the file itself said, or else ""."""
    step = history.last_removal(path)
    for _ in range(_MOST_RENAMES):
        if not step or not (new := history.renames(step).get(path)) or not _is_proven(path, new, step, code):
            break
        later = [s for s, change in history.revisions[new] if change.status == "D" and s.number < step.number]
        if not later:
            return new if new in code.files else ""
        path, step = new, later[-1]
    # A file that was deleted under a later name may have been restored under it.
    return path if path in code.files else ""


def folder_today(folder: str, step: Step, history: History, code: Code) -> str:
    """A folder was renamed if most of its last files went to one folder, not above it, and none elsewhere."""
    last = [change.path for change in step.changes if change.status == "D" and change.path.startswith(f"{folder}/")]
    sample = last[:: 1 + len(last) // _MOST_FILES_PROVEN]
    moves = {within(file, folder): path_today(file, history, code) for file in sample}
    homes = Counter(new.removesuffix(f"/{rest}") for rest, new in moves.items() if new.endswith(f"/{rest}"))
    moved = sum(map(bool, moves.values()))
    home = next((home for home, count in homes.items() if count == moved and 2 * count > len(moves)), "")
    return "" if is_within(folder, home) else home


def _is_proven(old: str, new: str, step: Step, code: Code) -> bool:
    changes = {change.path: change for change in step.changes if change.path in (old, new)}
    if len(changes) < 2:
        return False
    before, after = code.read(old, changes[old].old_blob), code.read(new, changes[new].blob)
    # Without the contents, git can only have told an exact move. A binary file has no header to mislead it.
    if before is None or after is None or b"\0" in before:
        return True
    return is_same_file(FileEdit(new, as_text(before), as_text(after)))


def _edits_with(name: str, step: Step, declaring: str, history: History, code: Code) -> Sequence[FileEdit]:
    """Lists the step's files that had the name, the declaring one first. A class is often renamed with its file."""
    changes, edits = {change.path: change for change in step.changes}, []
    olds = sorted((path for path in changes if changes[path].old_blob and is_code(path)), key=declaring.__ne__)
    for old, data in zip(olds, code.contents([(old, changes[old].old_blob) for old in olds]), strict=True):
        if data and name.encode() in data:
            new = history.renames(step).get(old, old) if changes[old].status == "D" else old
            edits.append(FileEdit(new, as_text(data), text_after(changes[new], code) if new in changes else ""))
    return edits or [FileEdit(declaring, "", "")]
