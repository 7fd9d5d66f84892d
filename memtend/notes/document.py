"""A document is one file of a store. It is read and parsed on first use, and only once."""

import re
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar, cast

from memtend import limits
from memtend.errors import UnavailableError, UnreadableError
from memtend.git.trees import TooLargeError, Tree, follow, source_tree, why_unavailable
from memtend.notes import fields
from memtend.notes.blocks import Block, Body, Link
from memtend.notes.cache import Cache
from memtend.notes.check_tails import without_checks
from memtend.notes.fields import Header
from memtend.notes.header import read_header
from memtend.notes.source import Edit, Source, decode, with_edits
from memtend.text.dates import read_date
from memtend.text.paths import folder_of, stem_of

MASK = "•"
_MARKDOWN = (".md", ".markdown", ".mdc", ".cursorrules", ".windsurfrules", ".clinerules")
_FONTS = (".ttf", ".otf", ".woff", ".woff2")
_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".mp3", ".mp4", ".mov", ".zip", ".gz", *_FONTS)
_LONG_RUN = re.compile("[A-Za-z0-9]{16}")
_LINE_AFTER_INDENT = re.compile(r"\S.*")
_TEXT_BYTES = b"\t\n\r\x1b" + bytes(range(32, 256))
T = TypeVar("T")
P = ParamSpec("P")


class Secret(NamedTuple):
    """Says where a credential's value stands in a text, and which pattern found it."""

    start: int
    end: int
    pattern: str


Screen = Callable[[str], Sequence[Secret]]
"""A screen finds the credentials in a text. It raises `UnreadableError` for a text that it cannot finish."""


class Outline(NamedTuple):
    """Holds what the checks of other notes need to know about a note."""

    has_header: bool
    name: str
    description: str
    type: str
    identity: str
    aliases: Sequence[str]
    separate_from: Sequence[str]


def is_markdown(path: str) -> bool:
    return path.lower().endswith(_MARKDOWN) or (path.endswith(".txt") and ".clinerules/" in path)


def per_note(derive: Callable[Concatenate["Document", P], T]) -> Callable[Concatenate["Document", P], T]:
    """Declares that a function's result follows from the note and its other arguments alone, so it may be cached."""
    name = f"{derive.__module__}.{derive.__name__}"

    def cached(note: "Document", /, *args: P.args, **options: P.kwargs) -> T:
        kind = f"{name} {args} {options}" if args or options else name
        try:
            return cast(T, note.load_from_cache(kind))
        except KeyError:
            pass
        note.save_in_cache(kind, value := derive(note, *args, **options))
        return value

    return cached


class Document:
    """Holds one file. Everything but `source` is read from text in which credentials are masked.

    So no excerpt, fingerprint or cache entry can repeat one. The mask keeps offsets, so a span found in
    `text` is also a span of `source`, which is what an edit must copy from.
    """

    def __init__(self, tree: Tree, path: str, screen: Screen, cache: Cache | None = None) -> None:
        self.path, self.folder = path, folder_of(path)
        self._tree, self._screen, self.cache = tree, screen, cache
        self.derived: dict[str, Any] = {}
        self.may_be_cached = True
        """It turns False once something is derived from the file that no cache may hold."""
        self.is_unavailable = False
        """Reading the file sets this if its `error` is due to the kind of clone, and is no fault of the file."""

    @property
    def stem(self) -> str:
        return stem_of(self.path)

    @cached_property
    def _loaded(self) -> tuple[Source, str | None, Sequence[Secret]]:
        """Returns the source, any error and the secrets. Text that cannot be screened is dropped, and never shown."""
        source, error = self._decoded()
        try:
            return source, error, self._screen(source.text)
        except UnreadableError as refusal:
            return Source(""), str(refusal), ()

    def _decoded(self) -> tuple[Source, str | None]:
        """Returns the file's text and None, or else empty text and the reason why it could not be read."""
        data = b""
        try:
            if path := follow(self._tree, self.path):
                data = self._tree.read(path)
            if (cause := why_unavailable(data)) and not self._screen(_printable_runs(data)):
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
            return Source(data.decode("latin-1") if is_text else _printable_runs(data), "latin-1"), None

    def unscreened(self) -> str:
        """Returns the text without the cost of masking its credentials. It may be counted, but never shown or kept."""
        return self._decoded()[0].text

    @property
    def source(self) -> Source:
        """Returns the text as written, credentials and all. It is empty if the file is unreadable."""
        return self._loaded[0]

    @property
    def error(self) -> str | None:
        """Says why the file could not be read, or returns None if it could."""
        return self._loaded[1] or self._parsed[1]

    @property
    def secrets(self) -> Sequence[Secret]:
        """Returns the credentials in order and without overlap, even those that an allowlist accepts."""
        return self._loaded[2]

    @cached_property
    def text(self) -> str:
        """Returns the text with every credential masked."""
        return with_secrets_masked(self.source.text, self.secrets)

    @cached_property
    def header(self) -> Header:
        return read_header(self.text) if is_markdown(self.path) else Header()

    @cached_property
    def _parsed(self) -> tuple[Body, str | None]:
        from memtend.notes.markdown import read_body

        text = self.text.replace("\n§\n", "\n \n")  # Hermes separates its entries with such a line.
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

    def block_at(self, line: int) -> Block | None:
        at = bisect_left(self.blocks, line, key=lambda block: block.end_line)
        return self.blocks[at] if at < len(self.blocks) and self.blocks[at].line <= line else None

    @cached_property
    def code_lines(self) -> set[int]:
        return {n for block in self.blocks if block.kind == "code" for n in range(block.line, block.end_line + 1)}

    @property
    def blocks_with_tails(self) -> list[Block]:
        """Returns the facts that hold a `[key: value]`."""
        return [block for block in self.blocks if "[" in block.text and block.is_prose and block.tail]

    @property
    def title(self) -> str:
        """Returns the heading that the document opens with, if any."""
        return self.blocks[0].text if self.blocks and self.blocks[0].kind == "heading" else ""

    def prose(self, notices: tuple[str, ...]) -> str:
        """Returns the text with frontmatter, comments, checks and these notices blanked. Lines keep their numbers.
        It does not parse the note, which matters when the words of every note are counted."""
        start = self.header.body_start
        first, *rest = without_checks(self.text[start:]).split("<!--")
        pieces = (piece.partition("-->") for piece in rest)
        body = " ".join([first, *(_only_newlines(text) + after if closed else text for text, closed, after in pieces)])
        if notices:
            paragraphs = body.split("\n\n")
            body = "\n\n".join(_only_newlines(p) if p.lstrip("\n>*_ ").startswith(notices) else p for p in paragraphs)
        return _only_newlines(self.text[:start]) + body

    @per_note
    def reviewed_on(self, verified_columns: tuple[str, ...]) -> date | None:
        """Returns the note's review date, or else that of its least recently verified row."""
        rows = (block.date_under(verified_columns) for block in self.blocks) if verified_columns else ()
        return self.reviewed or min(filter(None, rows), default=None)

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
    @per_note
    def is_too_long_to_trace(self) -> bool:
        """Tells whether it is too long to be held against the code, or for its facts to be given an age."""
        return len(self.text) > limits.TRACED_CHARACTERS

    @property
    @per_note
    def outline(self) -> Outline:
        header = self.header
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

    @property
    @per_note
    def links(self) -> Sequence[Link]:
        return [link for block in self.blocks for link in block.links]

    @cached_property
    def identity(self) -> str:
        """Returns the cache key for this path and content, or "" if there is no cache or the content has no id."""
        content = self.cache and self._tree.content_id(self.path)
        return f"{content} {self.path}" if content else ""

    def load_from_cache(self, kind: str) -> Any:
        """Returns what `save_in_cache` stored for this content, in this run or an earlier one, or raises `KeyError`."""
        if kind not in self.derived and self.cache and self.identity:
            self.derived[kind] = self.cache.get(kind, self.identity)
        return self.derived[kind]

    def save_in_cache(self, kind: str, value: object) -> None:
        """Remembers a value for this run, and also on disk unless the file is unreadable or holds something private."""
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
        """Tells whether an error is known so far, without parsing the document only to find out."""
        return bool(self._loaded[1] or ("_parsed" in vars(self) and self.error))


def _only_newlines(text: str) -> str:
    return "\n" * text.count("\n")


def _printable_runs(data: bytes) -> str:
    return b"\n".join(re.findall(rb"[ -~]{16,}", data)).decode()


def with_secrets_masked(text: str, secrets: Sequence[Secret]) -> str:
    """Masks each secret but keeps its indentation, or a private key would break the YAML or the list around it."""
    lines = (line for start, end, _ in secrets for line in _LINE_AFTER_INDENT.finditer(text, start, end))
    return with_edits(text, (Edit(*line.span(), MASK * len(line[0])) for line in lines))


class DocumentLoader:
    """Hands out documents. Two trees that hold the same file share one, so it is parsed once."""

    def __init__(self, screen: Screen, cache: Cache | None = None) -> None:
        self._screen, self.cache = screen, cache
        self._documents: dict[tuple[str, object], Document] = {}

    def document(self, tree: Tree, path: str) -> Document:
        key = (path, tree.blob(path) or source_tree(tree, path))
        if key not in self._documents:
            self._documents[key] = Document(tree, path, self._screen, self.cache)
        return self._documents[key]

    def masked(self, name: str) -> str:
        """Returns a path, or a symlink's target, with any credential in it masked."""
        words = re.sub("[/.]", " ", name) if _LONG_RUN.search(name) else ""
        # A token may be joined to a word before it: `export-TOKEN.csv`.
        for offset in [0, *(joint.end() for joint in re.finditer("[-_]", words))] if words else ():
            for start, end, _ in self._screen(words[offset:]):
                name = name[: offset + start] + MASK * (end - start) + name[offset + end :]
        return name

    def masked_words(self, text: str) -> str:
        """Returns a sentence that names files, with any credential in their names masked."""
        return " ".join(map(self.masked, text.split(" "))) if _LONG_RUN.search(text) else text

    def save_cache(self) -> None:
        if self.cache:
            self.cache.save()
