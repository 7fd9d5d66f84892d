"""Evidence is what in the code bears out a fact: some lines, a path, or the matches of a glob.

This module takes evidence as digests, and tells later whether the code still has it. It needs no history for that.
"""

import re
import zlib
from base64 import urlsafe_b64encode
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher, get_close_matches
from hashlib import sha1
from itertools import accumulate
from typing import NamedTuple

from memtend import limits
from memtend.code.comments import without_comments
from memtend.code.files import Code
from memtend.errors import MemtendError, UnavailableError, UnreadableError
from memtend.git.trees import follow, moves_of, starting_with, why_unavailable
from memtend.notes.cache import digest
from memtend.notes.document import Screen, with_secrets_masked
from memtend.notes.source import Source, decode
from memtend.stores.settings import EVIDENCE
from memtend.text.globs import escaped, expand_braces, matches
from memtend.text.paths import leaves_the_repo, resolved

DIGEST_LENGTH = 4
_WRITTEN_BY_VERIFY = (EVIDENCE, ".gitattributes")
_LINES = re.compile(r"(.+?)(?::|#L)(\d{1,9})(?:-L?(\d{1,9}))?")
_FORMATTING = str.maketrans("'", '"', " \t\r\f\v\u00a0,;")
# A number such as 0.5 is a version only where a sign or a word says so, and 127.0.0.1 never is.
_VERSION = re.compile(
    r"""(?:(?<![\w.])v?(?=\d+\.\d+\.\d+(?!\.?\d)) | (?<=["'@^~:])[\^~v] | (?<=[\w\]"'][=>~]=)(?=\d+\.\d)
        | (?P<word>(?i:version)["']?\s*[=:]\s*["']))
    (?P<number>\d+(?:\.\d+)*)(?:-?(?:alpha|beta|rc|dev|canary|next)[\w.]*)?(?![\w.])""",
    re.VERBOSE,
)
_COUNT = re.compile(r"(?i)(?<![\w.-])(?:\d+|two|three|four|five|six|seven|eight|nine|ten) (?:[a-z-]+ )?[a-z-]{3,}s\b")
_PINNED_COMMIT = re.compile(r"@(?:sha256:)?[0-9a-f]{40,64}\b")


class Evidence(NamedTuple):
    """Holds one piece of evidence. A path has only `path`, and a glob has `whole` too."""

    path: str
    whole: str = ""
    """This is the digest of a glob's matches, or of all the lines as one text."""
    first: int = 0
    last: int = 0
    blob: str = ""
    """This starts git's id of the file as it was. It spares the test, and finds the old lines for a diff."""
    version_parts: int = 0
    """The fact gives this many leading numbers of a version in the lines. The others may change."""
    keeps_comments: bool = False
    """The lines have nothing but comments, so those count."""
    is_exact: bool = False
    """The fact gives a count, so a line that is added among them is a change."""
    copies: int = 1
    """The file had the lines this often. Otherwise a copy elsewhere in it would hide a change."""
    length: int = 0
    line_digests: str = ""

    @property
    def is_glob(self) -> bool:
        return bool(self.whole) and not self.first

    def __str__(self) -> str:
        return f"{self.path}:{self.first}-{self.last}" if self.first else self.path


class Difference(NamedTuple):
    """Says where changed lines stand today. `first` is 0 if nothing is left of them."""

    path: str
    first: int
    last: int
    lines: list[str]
    """This is a diff. If the clone lacks the old lines, it has today's instead, each after a `|`."""


class EvidenceReader:
    """Takes and tests evidence in one tree of code. It reads each file once."""

    def __init__(self, code: Code, commit: str | None, screen: Screen) -> None:
        self.code, self._commit, self._screen = code, commit, screen
        self._sources: dict[str, Source] = {}
        self._bare_lines: dict[str, list[str]] = {}
        self._digested: dict[tuple[str, int, bool], _DigestedLines] = {}
        self._moved: dict[str, str] = {}

    def take(self, written: str, fact: str) -> Evidence:
        """Takes the evidence that a user names for a fact, or raises an error that says what is wrong with it."""
        tree, root = self.code.tree, f"{self.code.repo.root.as_posix()}/" if self.code.repo else ""
        written = written.strip().replace("\\", "/").removeprefix(root)
        lines = None if written in tree.paths else _LINES.fullmatch(written)
        path = resolved("", lines[1] if lines else written)
        if leaves_the_repo(path):
            raise MemtendError("it lies outside the repo; give a path from the root of the code")
        if not lines and path not in tree.paths and re.search(r"[*?]|\{.*,.*\}", path):
            return Evidence(path, digest(self.listing(path))[:12])
        if not path or path in _WRITTEN_BY_VERIFY or not (path in tree.paths if lines else self._exists(path)):
            raise MemtendError("git lists no such file; give a path from the root of the code")
        if not lines:
            return Evidence(path)
        return self._take_lines(follow(tree, path) or path, int(lines[2]), int(lines[3] or lines[2]), fact)

    def _take_lines(self, path: str, first: int, last: int, fact: str) -> Evidence:
        source = self._source(path)
        count = len(source.text.removesuffix("\n").split("\n"))
        if not 1 <= first <= min(last, count):
            raise MemtendError(f"those are not lines of the file, which has {count:,}")
        if (last := min(last, count)) - first >= limits.EVIDENCE_LINES:
            raise MemtendError(f"it is over {limits.EVIDENCE_LINES:,} lines; name the few that would have to change")
        # The lines around them are screened too, since a private key or a password's label may start earlier.
        start, (begin, end) = source.span(max(1, first - 60), first)[0], source.span(first, last)
        if any(start + secret.end > begin for secret in self._screen(source.text[start:end])):
            raise MemtendError("those lines hold a credential, of which not even a digest may be kept")
        parts = _version_parts_given(source.lines(first, last), fact)
        for keeps_comments in (False, True):
            file = self._digest(path, parts, keeps_comments)
            if own := file.lines[bisect_left(file.numbers, first) : bisect_left(file.numbers, last + 1)]:
                whole, digests = "".join(own), "".join(map(_short_digest, own))
                is_exact = bool(_COUNT.search(fact))
                found = parts, keeps_comments, is_exact, len(file.spans(digests, is_exact)), len(whole), digests
                return Evidence(path, _short_digest(whole), first, last, self._blob(path), *found)
        raise MemtendError("those lines are blank")

    def holds(self, evidence: Evidence) -> bool:
        """Tells whether the code still has the evidence. It raises `UnreadableError` if that cannot be known."""
        if not evidence.first:
            path, whole = evidence[:2]
            return digest(self.listing(path))[:12] == whole if evidence.is_glob else self._exists(path)
        if not (path := self.path_today(evidence)):
            return False
        content, cache = self.code.tree.content_id(path), self.code.cache
        if content and content.startswith(evidence.blob):
            return True
        key = digest(evidence, path, content)
        with suppress(KeyError):
            if cache and content:
                return bool(cache.get("evidence", key))
        file = self._digest(path, evidence.version_parts, evidence.keeps_comments)
        holds = len(file.places_of(evidence)) >= evidence.copies
        if cache and content:
            cache.put("evidence", key, holds)
        return holds

    def path_today(self, evidence: Evidence) -> str:
        """Returns the file that should have the lines today, or "" if it is gone."""
        return self.follow_moves([evidence.path]).get(evidence.path, evidence.path)

    def follow_moves(self, paths: Collection[str]) -> Mapping[str, str]:
        """Maps each file that is gone to its new path, or to "". Asking for many at once is quicker."""
        tree, repo = self.code.tree, self.code.repo
        if gone := {path for path in paths if path not in tree.paths and path not in self._moved}:
            self._moved |= dict.fromkeys(gone, "") | (moves_of(repo, tree, self._commit, gone) if repo else {})
        return self._moved

    def all_hold(self, evidence: Sequence[Evidence]) -> bool:
        with suppress(UnreadableError):
            return all(map(self.holds, evidence))
        return False

    def likeliest_line(self, evidence: Evidence) -> int:
        """Returns where changed lines probably start today. Their file must still exist."""
        file = self._digest(self.path_today(evidence), evidence.version_parts, evidence.keeps_comments)
        return min(file.likeliest_line(evidence), max(file.numbers, default=1))

    def place_today(self, evidence: Evidence) -> str:
        """Writes evidence that still holds as it would be named today."""
        if not evidence.first:
            return evidence.path
        path = self.path_today(evidence)
        file = self._digest(path, evidence.version_parts, evidence.keeps_comments)
        spans = file.places_of(evidence)
        first, last = min(spans, key=lambda span: abs(span[0] - evidence.first), default=evidence[2:4])
        return f"{path}:{first}-{last}"

    def listing(self, glob: str) -> list[str]:
        """Returns what a glob matches. A folder is one match, whatever it holds, and `[` is a letter."""
        found = set()
        for choice in expand_braces(glob):
            depth, pattern = None if "**" in choice else choice.count("/") + 1, (escaped(choice, "[]\\"),)
            near = starting_with(self.code.tree, re.split(r"[*?]", choice)[0])
            found |= {path for path in {"/".join(file.split("/")[:depth]) for file in near} if matches(path, pattern)}
        return sorted(found.difference(_WRITTEN_BY_VERIFY))

    def difference(self, evidence: Evidence) -> Difference:
        """Compares changed lines with what stands in their place today. Credentials are masked on both sides."""
        path, old = self.path_today(evidence), self._old_lines(evidence)
        new = self._masked_lines(self._source(path).text) if path else []
        start, end = evidence.first - 1, evidence.last
        if old is None:
            first = self.likeliest_line(evidence) if path else 0
            today = new[first - 1 : first + end - start - 1]
            return Difference(path, first if today else 0, first + len(today) - 1, [f"|{line}" for line in today])
        diff: list[str] = []
        kept: list[int] = []
        for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
            own = range(max(start, old_start), min(end, old_end))
            if tag == "equal":
                kept += (number + new_start - old_start for number in own)
                diff += (f" {old[number]}" for number in own)
            elif own or start < old_start < end:
                added = range(new_start, new_end)
                if own and max(len(added), old_end - old_start) > len(own) + 3:
                    # Far more than these lines was rewritten, so only the new lines that look like them are shown.
                    alike = get_close_matches(max(old[own.start : own.stop], key=len), new[new_start:new_end], 1)
                    at = new.index(alike[0], new_start) if alike else new_end
                    added = range(max(new_start, at - len(own) + 1), min(new_end, at + len(own) + 1) if alike else 0)
                kept += added
                diff += [*(f"-{old[number]}" for number in own), *(f"+{new[number]}" for number in added)]
        return Difference(path, kept[0] + 1 if kept else 0, kept[-1] + 1 if kept else 0, diff)

    def _old_lines(self, evidence: Evidence) -> list[str] | None:
        blobs = self.code.repo and self.code.repo.blobs
        with suppress(UnreadableError):
            if blobs and blobs.may_have(evidence.blob) and (data := blobs.read(evidence.blob, limits.FILE_BYTES)):
                return self._masked_lines(decode(data, "replace").text)
        return None

    def _masked_lines(self, text: str) -> list[str]:
        return with_secrets_masked(text, self._screen(text)).removesuffix("\n").split("\n")

    def _exists(self, path: str) -> bool:
        return path in self.code.tree.paths or bool(starting_with(self.code.tree, f"{path}/"))

    def _blob(self, path: str) -> str:
        """Returns the start of the id that git has for the file, or will have once it is committed as it is."""
        if len(content := self.code.tree.content_id(path) or "") != 40:
            data = self.code.tree.read(path)
            content = sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
        return content[:12]

    def _source(self, path: str) -> Source:
        if path not in self._sources:
            data = self.code.tree.read(follow(self.code.tree, path) or path)
            if cause := why_unavailable(data):
                raise UnavailableError(cause)
            self._sources[path] = decode(data, "replace")  # Code in a legacy encoding still has its ASCII.
        return self._sources[path]

    def _digest(self, path: str, version_parts: int, keeps_comments: bool) -> "_DigestedLines":
        key = path, version_parts, keeps_comments
        if key not in self._digested:
            text = self._source(path).text
            if not keeps_comments and path not in self._bare_lines:
                self._bare_lines[path] = without_comments(path, text).split("\n")
            lines = text.split("\n") if keeps_comments else self._bare_lines[path]
            self._digested[key] = _DigestedLines(lines, _version_trimmer(version_parts))
        return self._digested[key]


class _DigestedLines:
    """Holds the lines of a file that say something, without their spacing and the versions that do not count."""

    def __init__(self, lines: Sequence[str], trim: Callable[[str], str]) -> None:
        bare = {number: text for number, line in enumerate(lines, 1) if (text := trim(line).translate(_FORMATTING))}
        self.numbers, self.lines = list(bare), list(bare.values())
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, line in enumerate(self.lines):
            self._places[_short_digest(line)].append(place)

    def places_of(self, evidence: Evidence) -> list[tuple[int, int]]:
        spans = self.spans(evidence.line_digests, evidence.is_exact)
        return spans if len(spans) >= evidence.copies else self._rewrapped(evidence)

    def spans(self, line_digests: str, is_exact: bool) -> list[tuple[int, int]]:
        """Returns each first and last line between which the file has these lines, with at most a few added ones."""
        wanted = [self._places.get(each, []) for each in _split(line_digests)]
        spans: list[tuple[int, int]] = []
        end = -1
        for start in wanted[0]:
            place = start
            for places in wanted[1:] if start > end else ():
                if (after := bisect_left(places, place + 1)) == len(places):
                    return spans
                place = places[after]
            if start > end and place - start < (len(wanted) if is_exact else 2 * len(wanted) + 10):
                spans.append((self.numbers[start], self.numbers[end := place]))
        return spans

    def _rewrapped(self, evidence: Evidence) -> list[tuple[int, int]]:
        """Works like `spans`, but finds the same text with other line breaks, as a formatter leaves it."""
        text, length = "".join(self.lines), evidence.length
        places = {offset: place for place, offset in enumerate(accumulate(map(len, self.lines), initial=0))}
        same = (
            at for at in places if at + length in places and _short_digest(text[at : at + length]) == evidence.whole
        )
        return [(self.numbers[places[at]], self.numbers[places[at + length] - 1]) for at in same]

    def likeliest_line(self, evidence: Evidence) -> int:
        """Returns where the lines probably start: by one that is still there just once, or else where they were."""
        for offset, each in enumerate(_split(evidence.line_digests)):
            if len(places := self._places.get(each, [])) == 1:
                return self.numbers[max(0, places[0] - offset)]
        return evidence.first


def _split(line_digests: str) -> Iterator[str]:
    return (line_digests[at : at + DIGEST_LENGTH] for at in range(0, len(line_digests), DIGEST_LENGTH))


def _short_digest(text: str) -> str:
    return urlsafe_b64encode(zlib.crc32(text.encode(errors="replace")).to_bytes(4)[:3]).decode()


def _version_parts_given(lines: str, fact: str) -> int:
    """Returns how many leading numbers of a version in the lines the fact gives: "React 19" gives one of 19.1.0."""
    given = {tuple(number.split(".")) for number in re.findall(r"(?<![\d.])\d+(?:\.\d+)*", fact)}
    versions = [tuple(match["number"].split(".")) for match in _VERSION.finditer(lines)]
    return max((len(each) for each in given for version in versions if version[: len(each)] == each), default=0)


def _version_trimmer(parts: int) -> Callable[[str], str]:
    def shortened(match: re.Match[str]) -> str:
        return (match["word"] or "") + ".".join(match["number"].split(".")[:parts])

    return lambda line: _VERSION.sub(shortened, _PINNED_COMMIT.sub("@", line))
