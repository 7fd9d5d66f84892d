"""Speed only: a long note that grows a line at a time is not screened whole at each of its commits."""

from __future__ import annotations

from memtend import limits
from memtend.errors import UnreadableError
from memtend.git.log import FileChange
from memtend.git.repo import Repo
from memtend.notes.document import Screen

_LONG = 4_000
_AROUND = 4
_LISTED = (b"-", b"*", b"|", b" ", b"\t")


def adds_no_secret(repo: Repo, change: FileChange, screen: Screen) -> bool:
    """True only if its new lines hold none, with their neighbours and with whatever heads their list or table."""
    try:
        new = repo.blobs.read(change.blob, limits.FILE_BYTES) if change.old_blob else None
        if (
            not new
            or len(new) < _LONG
            or b"\0" in new
            or not (old := repo.blobs.read(change.old_blob, limits.FILE_BYTES))
        ):
            return False
        lines, known = new.split(b"\n"), set(old.split(b"\n"))
        kept: set[int] = set()
        for number in [number for number, line in enumerate(lines) if line not in known]:
            head = number
            while head and head not in kept and lines[head].startswith(_LISTED):
                head -= 1
            for at in (head, number):
                kept.update(range(max(0, at - _AROUND), min(len(lines), at + _AROUND + 1)))
        return not screen(b"\n".join(lines[number] for number in sorted(kept)).decode())
    except (UnreadableError, UnicodeDecodeError):
        return False
