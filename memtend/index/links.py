"""Points a link at a file's new name, in the form in which it was written."""

import posixpath
import re
from collections.abc import Mapping
from urllib.parse import quote

from memtend.notes.blocks import Link
from memtend.notes.document import Document
from memtend.notes.source import Edit
from memtend.stores.links import name_key, target_path, without_line_suffix
from memtend.text.paths import is_within, name_of, relative, resolved, stem_of, within


def href(path: str) -> str:
    """Escapes a path as the target of a Markdown link. Accents stay readable."""
    return re.sub(r"""[\s%#?()<>\[\]|\\"&:]""", lambda match: quote(match[0]), path)


def respelled(link: Link, old: str, new: str, folder: str, root: str) -> str:
    """Returns how a link in `folder` that means `old` would name `new`: from the same base, with or without `.md`."""
    written = target_path(link)
    suffix = posixpath.splitext(old)[1]
    if not written.lower().endswith(suffix.lower()):
        old, new = old.removesuffix(suffix), new.removesuffix(suffix) if new.endswith(suffix) else new
    bases = (root, folder) if link.kind == "wiki" else (folder, root, "")
    for base in bases:
        if name_key(resolved("", written.lstrip("/"))) == name_key(relative(old, base)):
            lead = "/" if written.startswith("/") else "./" if written.startswith("./") else ""
            spelled = relative(new, base)
            return spelled if spelled.startswith("../") else lead + spelled
    tail = within(old, root)
    if link.kind != "wiki" and written.endswith(f"/{tail}") and is_within(new, root):
        return written.removesuffix(tail) + within(new, root)  # `memory/x.md` for `.claude/memory/x.md`
    return name_of(new) if "/" not in written else relative(new, root)


def retargeted(document: Document, link: Link, old: str, new: str, root: str) -> list[Edit]:
    """Returns edits that make the link lead to `new`. A label that only spelt the old file name follows it."""
    spelled = respelled(link, old, new, document.folder, root)
    names = {name_of(old): name_of(new), stem_of(old): stem_of(new), old: new}
    return rewritten(document, link, spelled, names)


def rewritten(document: Document, link: Link, spelled: str, names: Mapping[str, str]) -> list[Edit]:
    """Returns edits that put `spelled` for the link's path, and replace a label that is that path or one of `names`.

    Anchor, query, line number and title stay.
    """
    text, written = document.text, link.target.partition("#")[0].strip()
    if link.kind != "markdown":
        written = written if link.kind == "wiki" else written.removeprefix("@")[: len(target_path(link))]
        start = text.find(written, link.start, link.end)
        return [Edit(start, start + len(written), spelled)] if start >= 0 else []
    written = without_line_suffix(written.partition("?")[0])
    edits = [
        Edit(start, end, href(spelled).replace("%20", " ") if text[start - 1] == "<" else href(spelled))
        for start, end in _destinations(text, link, written)
    ]
    label = re.match(r"!?\[[*`]*([^\[\]*`]+)[*`]*\][(\[](?!\])", text[link.start : link.end])
    if edits and label and (words := {**names, target_path(link): spelled}.get(label[1])):
        edits.append(Edit(link.start + label.start(1), link.start + label.end(1), re.sub(r"[][]", r"\\\g<0>", words)))
    return edits


def _destinations(text: str, link: Link, written: str) -> list[tuple[int, int]]:
    """Returns where the path stands: in the link itself or, for `[label][name]`, in each definition that has it."""
    escapable = (re.escape(sign) if sign.isalnum() else rf"\\?{re.escape(sign)}" for sign in written)
    path = "".join(escapable).replace(r"\\?\&", r"\\?&(?:amp;)?")
    if text[link.end - 1] == "]":
        definitions = re.finditer(rf"(?m)^[ >]*+\[[^\]\n]+\]:\s*<?({path})(?=[\s>#?:]|$)", text)
        return [definition.span(1) for definition in definitions]
    inline = re.compile(rf"""(?:\]\([\s>]*<?|(?i:href)=["'])({path})""").finditer(text, link.start, link.end)
    return [match.span(1) for match in inline][-1:]
