"""Points links at a file's new name, each in the form in which it was written."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from urllib.parse import quote

from memtend.gate.snapshot import Snapshot
from memtend.notes import fields
from memtend.notes.blocks import Link
from memtend.notes.document import Document, is_markdown
from memtend.notes.source import Edit
from memtend.stores.links import ELSEWHERE, name_key, target_path, without_line_suffix
from memtend.stores.store import Store
from memtend.text.paths import folder_of, is_within, join, name_of, relative, resolved, stem_of, within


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
    return _rewritten(document, link, spelled, names)


def _rewritten(document: Document, link: Link, spelled: str, names: Mapping[str, str]) -> list[Edit]:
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


@dataclass(frozen=True)
class Move:
    """Keeps every link to a topic, and from it, leading where it did once the topic has another path."""

    topic: Document
    new: str
    before: Snapshot
    moved: Snapshot
    """It has the file under its new name, and no link fixed yet."""

    def of(self, path: str) -> str:
        return self.new if path == self.topic.path else path

    def edits(self) -> Iterator[tuple[Document, list[Edit]]]:
        """Yields the edits for the Markdown of every store, and any other that names the topic, such as CLAUDE.md."""
        tree, first_word = self.before.tree, re.split(r"[\W_]", self.topic.stem)[0]
        for path in sorted(path for path in tree.paths if is_markdown(path) and not tree.symlink(path)):
            note, store = self.before.loader.document(tree, path), self.before.store_of(path)
            if store and not store.layout.is_instructions:
                edits = [edit for link in note.links for edit in self._link_edits(store, note, link)]
                yield note, [*edits, *self._header_edits(store, note)]
            elif first_word in note.source.text:
                links = (link for link in note.links if self._by_path_alone(note, link) == self.topic.path)
                yield note, [edit for link in links for edit in retargeted(note, link, self.topic.path, self.new, "")]

    def _by_path_alone(self, note: Document, link: Link) -> str | None:
        """Resolves a link outside a store, where a mere name may mean anything."""
        paths = (resolved(folder, target_path(link).lstrip("/")) for folder in (note.folder, ""))
        endings = ("", ".md") if link.is_explicit else ("",)
        return next((path + end for path in paths for end in endings if path + end in self.before.tree.paths), None)

    def _link_edits(self, store: Store, note: Document, link: Link) -> list[Edit]:
        target, written, old = store.resolve(note, link), target_path(link), self.topic.path
        if target == old and not self._needs_rewriting(store, note, link):
            return []
        # A link of the topic itself is made to start at its new folder, whether or not its file exists.
        if folder_of(self.of(note.path)) != note.folder and written and not (target == old and link.kind == "wiki"):
            path, climbs = resolved("", join(note.folder, written)), written.startswith(("./", "../"))
            is_relative = target in (path, f"{path}.md", None) or (target == ELSEWHERE and climbs)
            is_lost = target and (link.is_explicit or "." in written) and self._later_target(note, link) != target
            if is_relative and (link.kind == "markdown" or climbs or is_lost) and not written.startswith("/"):
                padding = "_/" * written.count("..")  # With this, a path that leaves the repo keeps its steps.
                spelled = relative(padding + self.of(path), padding + folder_of(self.new))
                return _rewritten(note, link, spelled + "/" * written.endswith("/"), {})
        return retargeted(note, link, old, self.new, store.root) if target == old else []

    def _needs_rewriting(self, store: Store, note: Document, link: Link) -> bool:
        """Tells whether a link that resolves to the topic is meant to, and would spell a name that it no longer has."""
        written, stem = target_path(link), self.topic.stem
        if link.kind == "wiki":
            moved = self.moved.document(self.new)
            by_name = name_key(name_of(written)) != name_key(stem) or (moved and written == moved.outline.name)
            is_short = "/" not in written and stem == stem_of(self.new)
            return not (by_name or is_short) or self._later_target(note, link) != self.new
        # A bare name means the topic as an entry, after "see", or as a long or typed slug.
        words = re.split(r"[-_]", link.target)
        is_slug = len(words) > 2 or (len(words) > 1 and words[0] == self.topic.outline.type)
        is_entry = link.leads and store.roles[note.path] == "index"
        follows_see = re.search(r"(?i)\bsee:? $", note.text[max(0, link.start - 6) : link.start])
        return bool(link.is_explicit or is_markdown(written) or is_slug or is_entry or follows_see)

    def _later_target(self, note: Document, link: Link) -> str | None:
        store = self.moved.store_of(path := self.of(note.path))
        return store.resolver.resolve(folder_of(path), link) if store else None

    def _header_edits(self, store: Store, note: Document) -> Iterator[Edit]:
        """Updates `separate_from`, and any other value that is a wikilink or a path to the topic."""
        old, skipped = self.topic.path, ("metadata", "name", *fields.DESCRIPTION)
        for field, item in ((f, item) for f in note.header.fields if f.key not in skipped for item in f.items):
            is_reference = field.key in fields.SEPARATE_FROM or item.startswith("[[") or is_markdown(item)
            link = Link("wiki", item.strip("[] ").partition("|")[0], field.line, 0, 0, False)
            is_meant = is_reference and old in (link.target, store.resolve(note, link))
            if is_meant and self._needs_rewriting(store, note, link):
                written = target_path(link)
                new = self.new if written == old else respelled(link, old, self.new, note.folder, store.root)
                yield from replaced_in_field(note, field, written, new)


def replaced_in_field(note: Document, field: fields.Field, old: str, new: str) -> Iterator[Edit]:
    """Yields edits that replace a whole name in a value of the frontmatter, with quotes where YAML needs them."""
    text, syntax, (start, end) = note.text, note.header.syntax, note.source.span(field.line, field.end_line)
    value = text.find("=" if syntax == "TOML" else ":", start) + 1
    for match in re.compile(rf"(?<![\w./-]){re.escape(old)}(?![\w./-])").finditer(text, value, end):
        is_quoted = syntax != "YAML" or text[start : match.start()].rstrip("[").endswith(("'", '"'))
        is_plain = is_quoted or re.fullmatch(r"[^\W\d][\w./ -]*", new)
        yield Edit(*match.span(), new if is_plain else fields.quoted(new))
