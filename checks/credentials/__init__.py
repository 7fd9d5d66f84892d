"""Reports the secrets in any text file of a store, unless a pragma, `.secrets.baseline` or a seed excuses them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import groupby
from typing import NamedTuple

from memtend.checks.context import Context, NoteContext
from memtend.checks.credentials.screen import PRIVATE_KEY, REPEAT, secrets_in
from memtend.checks.credentials.values import is_random
from memtend.checks.rule import Finding, Rule
from memtend.code.files import Code
from memtend.errors import MemtendError
from memtend.git.trees import GitTree, Tree
from memtend.notes.document import Document, Screen, Secret, is_markdown
from memtend.stores.settings import Settings
from memtend.stores.store import Store
from memtend.text.paths import folder_of, within

CREDENTIAL = Rule(
    "credential",
    "credentials",
    summary="A password, token or key, in notes and in the scripts beside them",
    why="A store is pushed, cloned and loaded into every session.",
    action="Remove the value and say where it is kept instead. Rotate it if it was ever pushed. If it is no secret, "
    "end the line with a `pragma: allowlist secret` comment. A setting, `.secrets.baseline` or an `ignore-file` "
    "comment excuses it only once an earlier commit holds that.",
    acceptance="The file names where the secret is kept, not its value.",
    bad={"staging.md": "The door code for the server room is 4821.\n"},
    good={"staging.md": "The door code for the server room is in the team vault, under Office.\n"},
    blocks=True,
    severity="error",
    even_when_old=True,
    is_guarded=True,
)
RULES = (CREDENTIAL,)
_PASSWORD = r"(?:login's |default )?pass(?:word|phrase)\b|credential in a table"
"""This matches the names of the patterns that find a password, and of no vendor's token."""
_SEED_FILE = r"""(?x)(?:^|[/._-]|(?<=[a-z])(?=[A-Z]))
    (?i:seed(?:s|ers?|ing)?|fixtures?|factories|test(?:s|ing|data)?|conftest|specs?|e2e|examples?|samples?)(?![a-z])"""
_SIGN_OF_AN_EXAMPLE = r"(?i)❌|\b(?:examples?|samples?|bad|wrong|insecure|vulnerable|assert|expect|pytest|mock)\b"
_PRAGMA = r"pragma: ?(?:allow|white)list[ -](nextline[ -])?secret"
_MARGIN = 120


def screen_for(settings: Settings) -> Screen:
    """Returns the function that locates secrets in a text. Every document is masked with it before it is parsed."""
    patterns = [(name, re.compile(pattern, re.MULTILINE)) for name, pattern in settings.credential_patterns]
    return partial(secrets_in, team_patterns=patterns)


def finding_in_name(path: str, masked: str) -> Finding:
    where = "its name" if masked != path else "the path that it links to"
    hint = "Give it a name without the value. Rotate that if it was ever pushed."
    return CREDENTIAL.finding(masked, 1, f"holds a credential in {where}", hint, key=where)


def check_note(note: Document, context: NoteContext) -> Iterator[Finding]:
    yield from findings_in(note, context.settings, context.earlier if note.secrets else None)


def check_store(store: Store, context: Context) -> Iterator[Finding]:
    """Looks at the files' names, and at the files outside the store that its symlinks show."""
    for path, masked in store.leaky_names.items():
        if context.focus is None or path in context.focus:
            yield finding_in_name(path, masked)
    for document in context.in_focus(store.behind_links):
        yield from findings_in(document, context.settings, context.change and context.change.earlier(document))


def finish(findings: Sequence[Finding], store: Store, context: Context) -> Iterator[Finding]:
    """Lets harmless passwords pass, and reports a credential that a symlink shows only in the file that holds it."""
    shown = {document.source.text for document in context.in_focus(store.behind_links)}
    for path, found in groupby(findings, lambda finding: finding.path):
        if not (document := store.documents.get(path)):
            yield from found
        elif not (document.source.text in shown and store.tree.symlink(path)):
            parents = context.change.parents if context.change else [store.tree]
            yield from pass_harmless_passwords(found, document, store, context.own_code, parents)


def pass_harmless_passwords(
    findings: Iterable[Finding], document: Document, store: Store, code: Code, parents: Sequence[Tree]
) -> Iterator[Finding]:
    """Unblocks each line whose only secrets are passwords that disclose nothing: a seed's, or a skill's examples."""
    text, by_line = document.source.text, defaultdict(set)
    passwords, others, meant = set[str](), set[str](), set[str]()
    for start, end, pattern in document.secrets:
        line, value = document.source.line_at(start), text[start:end]
        by_line[line].add(value)
        if pattern != REPEAT:
            (passwords if re.match(_PASSWORD, pattern) else others).add(value)
            if not _is_an_example(value, document, line, store):
                meant.add(value)
    reasons = dict.fromkeys(passwords - others - meant, "is part of an example")
    own_path = "" if store.layout.is_instructions else document.path  # A skill's own test may be the seed.
    reasons |= _in_seed_files((passwords - others) & meant, own_path, code, parents)
    for finding in findings:
        if (values := by_line[finding.line]) and values <= reasons.keys():
            message = f"{finding.message}, which {min(map(reasons.__getitem__, values))}"
            hint = "Make sure that it opens nothing outside development."
            finding = replace(finding, message=message, hint=hint, blocking=False, is_advice=True)
        yield finding


def _is_an_example(value: str, document: Document, line: int, store: Store) -> bool:
    """Tells whether the password is made of words, and stands in what a skill or command shows as a sample."""
    if not store.layout.is_instructions or store.roles.get(document.path) == "topic" or is_random(value):
        return False
    block = next((each for each in document.blocks if each.kind == "code" and each.line <= line <= each.end_line), None)
    around = " ".join([*block.headings[-1:], block.text]) if block else ""
    own_path = within(document.path, folder_of(store.skills.get(document.path, document.path)))
    return bool(re.search(_SEED_FILE, own_path) or re.search(_SIGN_OF_AN_EXAMPLE, around))


def _in_seed_files(passwords: set[str], own_path: str, code: Code, parents: Sequence[Tree]) -> dict[str, str]:
    """Says of each password which committed seed file holds it. A note is no such file, whatever its name."""
    seeds = [
        (path, blob)
        for tree in (parents if passwords else ())
        for path, (_, blob) in (tree.paths if isinstance(tree, GitTree) else code.committed).items()
        if path != own_path and re.search(_SEED_FILE, path) and not is_markdown(path)
    ]
    holders: dict[str, str] = {}
    for (path, _), data in zip(seeds, code.contents(seeds), strict=True):
        for password in passwords:
            # A plain word or number turns up by chance, so it counts only after a label.
            label = r"(?i:pass|pwd?\b).{0,40}" if password.isalpha() or password.isdigit() else ""
            whole = rf"{label}(?<![A-Za-z0-9]){re.escape(password)}(?![A-Za-z0-9])".encode()
            if data and password.encode() in data and re.search(whole, data):
                holders.setdefault(password, f"{path} already holds")
    return holders


def findings_in(document: Document, settings: Settings, earlier: Document | None = None) -> Iterator[Finding]:
    """Yields one finding for each line with a secret that is not allowlisted."""
    entries = read_secrets_baseline(settings.secrets_baseline).get(document.path, ())
    if not document.secrets:
        return
    text = document.source.text
    excused, accepted = lines_with_a_pragma(text), _baselined(document, earlier, entries) if entries else ()
    found = ((document.source.line_at(start), pattern, text[start:end]) for start, end, pattern in document.secrets)
    reported = [(line, name, value) for line, name, value in found if line not in excused and value not in accepted]
    # A bare copy is a secret only if the value is one where it has its label.
    originals = {value for _, pattern, value in reported if pattern != REPEAT}
    patterns = {line: pattern for line, pattern, value in reversed(reported) if value in originals}
    pragma = "pragma: allowlist secret"
    way_out = f"`<!-- {pragma} -->`" if document.path.lower().endswith(".md") else f"the comment `{pragma}`"
    hint = f"Say where the value is kept instead. Rotate it if it was ever pushed. If it is no secret, add {way_out}."
    for line, pattern in sorted(patterns.items()):
        article = "an" if pattern[0] in "AEIOUaeiou" or pattern.startswith(("npm", "xAI", "NV")) else "a"
        yield CREDENTIAL.finding(document.path, line, f"holds {article} {pattern}", hint, key=pattern)


class Entry(NamedTuple):
    """Holds one entry of detect-secrets' `.secrets.baseline`."""

    digest: str
    line: int
    is_secret: bool
    """Somebody audited it and found it real."""


def lines_with_a_pragma(text: str) -> set[int]:
    """Returns the lines that a pragma allows, counted from 1."""
    lines = enumerate(text.split("\n"), 1) if "pragma:" in text else ()
    return {number + bool(match[1]) for number, line in lines for match in re.finditer(_PRAGMA, line)}


@lru_cache(maxsize=2)
def read_secrets_baseline(data: bytes) -> Mapping[str, Sequence[Entry]]:
    """Returns the entries by path. An error never quotes the file, which holds hashes of secrets."""
    if not data.strip():
        return {}
    try:
        return {
            path.replace("\\", "/").removeprefix("./"): [
                Entry(entry["hashed_secret"].lower(), int(entry.get("line_number", 0)), entry.get("is_secret") is True)
                for entry in entries
            ]
            for path, entries in json.loads(data)["results"].items()
        }
    except json.JSONDecodeError as error:
        cause = f"line {error.lineno} is not valid JSON"
    except (AttributeError, KeyError, OverflowError, RecursionError, TypeError, ValueError):
        cause = "it does not list `results` by file, each with a `hashed_secret`"
    raise MemtendError(
        f".secrets.baseline: {cause}. Fix it, or make it again with `detect-secrets scan > .secrets.baseline`"
    )


def _baselined(document: Document, earlier: Document | None, entries: Sequence[Entry]) -> set[str]:
    """Returns the values that the entries excuse.

    Of some secrets detect-secrets hashes only a part that others share, such as `ghp`. So an entry stands for one
    value: the one that it hashes exactly, or else one that the file held before the change, or else the nearest to
    the line that it records.
    """
    import hashlib

    wanted = {entry.digest for entry in entries}
    matches: dict[str, list[tuple[tuple[bool, bool], int, str]]] = {}
    for version in filter(None, (earlier, document)):
        text = version.source.text
        for secret in version.secrets:
            line, value = version.source.line_at(secret.start), text[secret.start : secret.end]
            for reading in {value, *_other_readings(text, secret)}:
                digest = hashlib.sha1(reading.encode(errors="replace"), usedforsecurity=False).hexdigest()
                if digest in wanted:
                    matches.setdefault(digest, []).append(((reading != value, version is document), line, value))
    verdicts = [
        (min(matches[entry.digest], key=lambda match: (match[0], abs(match[1] - entry.line)))[2], entry.is_secret)
        for entry in entries
        if entry.digest in matches
    ]
    return {value for value, _ in verdicts} - {value for value, is_secret in verdicts if is_secret}


def _other_readings(text: str, secret: Secret) -> Iterator[str]:
    """Yields what detect-secrets may have taken for the secret: more of the line, or the start of the value."""
    before = text[max(0, secret.start - _MARGIN) : secret.start].rpartition("\n")[2]
    after = text[secret.end : secret.end + _MARGIN].partition("\n")[0]
    value = text[secret.start : secret.end]
    if secret.pattern == PRIVATE_KEY:
        yield from re.findall(r"BEGIN [A-Z0-9 ]*[A-Z]", before)
        yield "PuTTY-User-Key-File-2"
        return
    leads = ["", *(before[match.start() :] for match in re.finditer(r"(?<![^\s=:'\"`(])\S", before))]
    tails = ["", after.rstrip(), *(after[: match.start()] for match in re.finditer(r"[\s'\"`,;]", after))]
    yield from (lead + value + tail for lead in leads for tail in tails)
    yield from (value[:end] for end in range(20, min(len(value), 200)))
    yield from (value[: value.rfind(".") + keep] for keep in (0, 1) if "." in value[20:])  # An unsigned JWT.
    yield from re.findall(r"^(?:g[a-z]{2,6}(?=[_-])|npm_.*)", value + after)
