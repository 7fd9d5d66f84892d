"""One file of a store, read and parsed on first use and only once."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar, cast

from memtend.errors import UnavailableError, UnreadableError
from memtend.git.trees import TooLargeError, Tree, follow, holder, why_unavailable
from memtend.notes import fields
from memtend.notes.blocks import Block, Body, Link
from memtend.notes.cache import Cache
from memtend.notes.fields import Header
from memtend.notes.header import read_header
from memtend.notes.source import Source, decode
from memtend.text.dates import read_date
from memtend.text.paths import stem_of

MASK = "•"
_MARKDOWN = (".md", ".markdown", ".mdc", ".cursorrules", ".windsurfrules", ".clinerules")
_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".mp3", ".mp4", ".mov", ".zip", ".gz")
_LONG_RUN = re.compile("[A-Za-z0-9]{16}")
_TEXT_BYTES = b"\t\n\r\x1b" + bytes(range(32, 256))
T = TypeVar("T")
P = ParamSpec("P")


class Secret(NamedTuple):
    """Where a credential's value stands in a text, and the name of the pattern that found it."""

    start: int
    end: int
    pattern: str


Screen = Callable[[str], Sequence[Secret]]
"""Raises UnreadableError for a text that it cannot finish."""


_Loaded = tuple[Source, str | None, Sequence[Secret]]


class Outline(NamedTuple):
    """What other notes' checks need to know about a note."""

    has_header: bool
    name: str
    description: str
    type: str
    identity: str
    aliases: Sequence[str]
    separate_from: Sequence[str]


def is_markdown(path: str) -> bool:
    return path.lower().endswith(_MARKDOWN) or (path.endswith(".txt") and ".clinerules/" in path)


class Document:
    """Everything but `source` is read from text in which credentials are masked.

    So no excerpt, fingerprint or cache entry can repeat one. The mask keeps offsets, so a span found in
    `text` is also a span of `source`, which is what an edit must copy from.
    """

    def __init__(self, tree: Tree, path: str, screen: Screen, cache: Cache | None = None) -> None:
        self.path = path
        self._tree, self._screen, self.cache = tree, screen, cache
        self.derived: dict[str, Any] = {}
        self.may_be_cached = True
        """False once something was derived from it that no cache may hold."""
        self.is_unavailable = False
        """Once it is read: its `error` is due to the kind of clone, and no fault of the file."""

    def __repr__(self) -> str:
        return f"Document({self.path!r})"

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def stem(self) -> str:
        return stem_of(self.path)

    @cached_property
    def _loaded(self) -> _Loaded:
        """Text that cannot be screened is unreadable, so that none of it is shown."""
        source, error = self._decoded()
        try:
            return source, error, self._screen(source.text)
        except UnreadableError as refusal:
            return Source(""), str(refusal), ()

    def _decoded(self) -> tuple[Source, str | None]:
        data = b""
        try:
            if path := follow(self._tree, self.path):
                data = self._tree.read(path)
            if (cause := why_unavailable(data)) and not self._screen(_strings(data)):
                raise UnavailableError(cause)
            return decode(data), None
        except UnreadableError as error:
            self.is_unavailable = isinstance(error, UnavailableError)
            if self.path.lower().endswith(_MEDIA) and (data or isinstance(error, TooLargeError | UnavailableError)):
                return Source(""), None
            if is_markdown(self.path) or self.is_unavailable or not data:
                return Source(""), str(error)
            # An attachment may be binary, or text in a legacy encoding. What can be read of it is screened.
            is_text = 20 * len(data.translate(None, _TEXT_BYTES)) < len(data)
            return Source(data.decode("latin-1") if is_text else _strings(data), "latin-1"), None

    def unscreened(self) -> str:
        """The text without the cost of finding its credentials. It may be counted, and never shown or kept."""
        return self._decoded()[0].text

    @property
    def source(self) -> Source:
        """The text as written, credentials and all. Empty if the file is unreadable."""
        return self._loaded[0]

    @property
    def error(self) -> str | None:
        """Why the file could not be read."""
        return self._loaded[1] or self._parsed[1]

    @property
    def secrets(self) -> Sequence[Secret]:
        """In order and without overlap, allowlisted or not."""
        return self._loaded[2]

    @cached_property
    def text(self) -> str:
        text, pieces, done = self.source.text, [], 0
        for start, end, _ in self.secrets:
            pieces += [text[done:start], "\n".join(map(_masked, text[start:end].split("\n")))]
            done = end
        return "".join([*pieces, text[done:]]) if pieces else text

    @cached_property
    def header(self) -> Header:
        return read_header(self.text) if is_markdown(self.path) else Header()

    @cached_property
    def _parsed(self) -> tuple[Body, str | None]:
        from memtend.notes.markdown import read_body

        text = self.text.replace("\n§\n", "\n \n")  # Hermes parts its entries so.
        try:
            return read_body(text, self.header.body_start) if is_markdown(self.path) else Body(), None
        except UnreadableError as error:
            return Body(), str(error)

    @property
    def body(self) -> Body:
        return self._parsed[0]

    @property
    def blocks(self) -> tuple[Block, ...]:
        return self.body.blocks

    @property
    def blocks_with_tails(self) -> list[Block]:
        """The facts that hold a `[key: value]`."""
        return [block for block in self.blocks if "[" in block.text and block.is_prose and block.tail]

    @property
    def title(self) -> str:
        """The heading that the document opens with, if any."""
        return self.blocks[0].text if self.blocks and self.blocks[0].kind == "heading" else ""

    @property
    def reviewed(self) -> date | None:
        return read_date(self.header.value(*fields.REVIEWED))

    @property
    def expiry(self) -> date | None:
        return read_date(self.header.value(*fields.EXPIRY))

    @property
    def is_in_conflict(self) -> bool:
        return self.text.startswith("<<<<<<<") or "\n<<<<<<<" in self.text

    @property
    def outline(self) -> Outline:
        return _outline(self)

    @property
    def links(self) -> Sequence[Link]:
        return _links(self)

    @cached_property
    def identity(self) -> str:
        """Stands for its path and content in the cache. Empty where the tree cannot tell its content by an id."""
        content = self.cache and self._tree.content_id(self.path)
        return f"{content} {self.path}" if content else ""

    def recall(self, kind: str) -> Any:
        """What `keep` was given for this content, in this run or an earlier one. Raises `KeyError`."""
        if kind not in self.derived and self.cache and self.identity:
            self.derived[kind] = self.cache.get(kind, self.identity)
        return self.derived[kind]

    def keep(self, kind: str, value: object) -> None:
        self.derived[kind] = value
        if self.cache and self.identity and self._holds_nothing_private and not self._is_known_unreadable():
            self.cache.put(kind, self.identity, value)
        else:
            self.may_be_cached = False

    def adopt(self, derived: Mapping[str, object], may_be_cached: bool) -> None:
        """Keeps what another process derived from this note."""
        self.derived, self.may_be_cached = {**self.derived, **derived}, may_be_cached
        if self.cache and may_be_cached:
            for kind, value in derived.items():
                self.cache.put(kind, self.identity, value)

    @cached_property
    def _holds_nothing_private(self) -> bool:
        return not self.secrets and not (self.cache and self.cache.is_private(self.text))

    def _is_known_unreadable(self) -> bool:
        """Like `error`, without parsing a document only to find out."""
        return bool(self._loaded[1] or ("_parsed" in vars(self) and self.error))


def per_note(derive: Callable[Concatenate[Document, P], T]) -> Callable[Concatenate[Document, P], T]:
    """Declares that a function's result follows from the note and its other arguments alone, so it may be cached."""
    name = f"{derive.__module__}.{derive.__name__}"

    def cached(note: Document, /, *args: P.args, **options: P.kwargs) -> T:
        kind = f"{name} {args} {options}" if args or options else name
        try:
            return cast(T, note.recall(kind))
        except KeyError:
            pass
        note.keep(kind, value := derive(note, *args, **options))
        return value

    return cached


def _strings(data: bytes) -> str:
    return b"\n".join(re.findall(rb"[ -~]{16,}", data)).decode()


def _masked(line: str) -> str:
    """Indentation stays, or a private key would break the YAML or the list around it."""
    kept = len(line) - len(line.lstrip())
    return line[:kept] + MASK * (len(line) - kept)


@per_note
def _outline(document: Document) -> Outline:
    header = document.header
    aliases, separate = header.get("aliases"), header.get(*fields.SEPARATE_FROM)
    return Outline(
        has_header=header.present,
        name=header.value("name"),
        description=header.value(*fields.DESCRIPTION),
        type=header.value(*fields.TYPE).lower(),
        identity=header.value(*fields.IDENTITY),
        aliases=[*filter(None, [header.value("topic")]), *(aliases.items if aliases else ())],
        separate_from=separate.items if separate else (),
    )


@per_note
def _links(document: Document) -> list[Link]:
    return [link for block in document.blocks for link in block.links]


class DocumentLoader:
    """Hands out documents. Two trees that hold the same file share one, so it is parsed once."""

    def __init__(self, screen: Screen, cache: Cache | None = None) -> None:
        self._screen, self.cache = screen, cache
        self._documents: dict[tuple[str, object], Document] = {}

    def document(self, tree: Tree, path: str) -> Document:
        key = (path, tree.blob(path) or holder(tree, path))
        if key not in self._documents:
            self._documents[key] = Document(tree, path, self._screen, self.cache)
        return self._documents[key]

    def masked(self, name: str) -> str:
        """A path, or a symlink's target, without any credential in it."""
        words = re.sub("[/.]", " ", name) if _LONG_RUN.search(name) else ""
        # A token may be joined to a word before it: `export-TOKEN.csv`.
        for offset in [0, *(joint.end() for joint in re.finditer("[-_]", words))] if words else ():
            for start, end, _ in self._screen(words[offset:]):
                name = name[: offset + start] + MASK * (end - start) + name[offset + end :]
        return name

    def masked_words(self, text: str) -> str:
        """A sentence that names files, without any credential in their names."""
        return " ".join(map(self.masked, text.split(" "))) if _LONG_RUN.search(text) else text

    def save_cache(self) -> None:
        if self.cache:
            self.cache.save()
