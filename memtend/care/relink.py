"""Points a link at a file's new name, in the form in which it was written."""

from __future__ import annotations

import posixpath
import re
from urllib.parse import quote

from memtend.store.blocks import Link
from memtend.store.document import Document
from memtend.store.paths import is_within, within
from memtend.store.resolver import name_key, target_path
from memtend.store.source import Edit


def href(path: str) -> str:
    """A path as the target of a Markdown link. Accents stay readable."""
    return re.sub(r"""[\s%#?()<>\[\]|\\"&:]""", lambda match: quote(match[0]), path)


def relative(path: str, folder: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{folder}")


def stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def respelled(link: Link, old: str, new: str, folder: str, root: str) -> str:
    """How a link in `folder` that means `old` would name `new`: from the same base, with or without `.md`."""
    written = target_path(link)
    suffix = posixpath.splitext(old)[1]
    if not written.lower().endswith(suffix.lower()):
        old, new = old.removesuffix(suffix), new.removesuffix(suffix) if new.endswith(suffix) else new
    bases = (root, folder) if link.kind == "wiki" else (folder, root, "")
    for base in bases:
        if name_key(posixpath.normpath(written.lstrip("/"))) == name_key(relative(old, base)):
            lead = "/" if written.startswith("/") else "./" if written.startswith("./") else ""
            spelled = relative(new, base)
            return spelled if spelled.startswith("../") else lead + spelled
    tail = within(old, root)
    if link.kind != "wiki" and written.endswith(f"/{tail}") and is_within(new, root):
        return written.removesuffix(tail) + within(new, root)  # `memory/x.md` for `.claude/memory/x.md`
    return posixpath.basename(new) if "/" not in written else relative(new, root)


def retargeted(document: Document, link: Link, old: str, new: str, root: str) -> list[Edit]:
    """Edits that make the link lead to `new`. A label that only spelt the old file name follows it."""
    spelled = respelled(link, old, new, document.folder, root)
    written = link.target.partition("#")[0]
    if link.kind == "markdown":
        written = written.partition("?")[0]
    elif link.kind != "wiki":
        written = written.removeprefix("@")[: len(target_path(link))]
    text = document.text
    if link.kind != "markdown":
        start = text.find(written, link.start, link.end)
        return [Edit(start, start + len(written), spelled)] if start >= 0 else []
    start = _destination(text, link, written)
    if start < 0:
        return []
    edits = [Edit(start, start + len(written), spelled if text[start - 1] == "<" else href(spelled))]
    label = re.match(r"!?\[[*`]*([^\]*`]+)", text[link.start : link.end])
    names = {target_path(link): spelled, posixpath.basename(old): posixpath.basename(new), stem_of(old): stem_of(new)}
    if label and label[1] in names and text[link.end - 1] == ")":
        edits.append(Edit(link.start + label.start(1), link.start + label.end(1), names[label[1]]))
    return edits


def _destination(text: str, link: Link, written: str) -> int:
    """Where the target stands: in the link itself or, for `[label][name]`, in the definition of the name."""
    if text[link.end - 1] != "]":
        return text.rfind(written, max(link.start, text.rfind("](", link.start, link.end)), link.end)
    definition = re.search(rf"(?m)^ {{0,3}}\[[^\]\n]+\]:\s*<?({re.escape(written)})(?=[\s>#?]|$)", text)
    return definition.start(1) if definition else -1
