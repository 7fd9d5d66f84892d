"""Finds secrets in any text file of a store."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from memtend.checks.context import Context, NoteContext
from memtend.checks.credentials import allowlist
from memtend.checks.credentials.screen import REPEAT, secrets_in
from memtend.checks.rule import Finding, Rule
from memtend.notes.document import Document, Screen
from memtend.stores.settings import Settings
from memtend.stores.store import Store

CREDENTIAL = Rule(
    "credential",
    "credentials",
    summary="A password, token or key, in notes and in the scripts beside them",
    why="A store is pushed, cloned and loaded into every session.",
    action="Remove the value and say where it is kept instead. Rotate it if it was ever pushed.",
    acceptance="The file names where the secret is kept, not its value.",
    bad={"staging.md": "The door code for the server room is 4821.\n"},
    good={"staging.md": "The door code for the server room is in the team vault, under Office.\n"},
    blocks=True,
    severity="error",
    even_when_old=True,
    is_guarded=True,
)
RULES = (CREDENTIAL,)
_RENAME = "Give it a name without the value. Rotate that if it was ever pushed."


def screen_for(settings: Settings) -> Screen:
    """Returns the function that locates secrets in a text. Every document is masked with it before it is parsed."""
    patterns = [(name, re.compile(pattern, re.MULTILINE)) for name, pattern in settings.credential_patterns]
    return partial(secrets_in, team_patterns=patterns)


def finding_in_name(path: str, masked: str) -> Finding:
    where = "its name" if masked != path else "the path that it links to"
    return CREDENTIAL.finding(masked, 1, f"holds a credential in {where}", _RENAME, key=where)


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
    """Reports a credential that a symlink shows only once, in the file that holds it."""
    shown = {document.source.text for document in context.in_focus(store.behind_links)}
    for finding in findings:
        link = store.documents.get(finding.path) if shown and finding.path in store.tree.paths else None
        if not (link and store.tree.symlink(link.path) and link.source.text in shown):
            yield finding


def findings_in(document: Document, settings: Settings, earlier: Document | None = None) -> Iterator[Finding]:
    """Yields one finding for each line with a secret that is not allowlisted."""
    entries = allowlist.read_baseline(settings.secrets_baseline).get(document.path, ())
    if not document.secrets:
        return
    text = document.source.text
    found = [(document.source.line_at(secret.start), secret) for secret in document.secrets]
    allowed_lines, allowed_values = allowlist.lines_with_a_pragma(text), allowlist.baselined(document, earlier, entries)
    reported = [
        (line, secret.pattern, value)
        for line, secret in found
        if (value := text[secret.start : secret.end]) not in allowed_values and line not in allowed_lines
    ]
    # A bare copy is a secret only if the value is one where it has its label.
    originals = {value for _, pattern, value in reported if pattern != REPEAT}
    patterns = {line: pattern for line, pattern, value in reversed(reported) if value in originals}
    for line, pattern in sorted(patterns.items()):
        article = "an" if pattern[0] in "AEIOUaeiou" or pattern.startswith(("npm", "xAI", "NV")) else "a"
        yield CREDENTIAL.finding(document.path, line, f"holds {article} {pattern}", _hint(document), key=pattern)


def _hint(document: Document) -> str:
    pragma = "pragma: allowlist secret"
    way_out = f"`<!-- {pragma} -->`" if document.path.lower().endswith(".md") else f"the comment `{pragma}`"
    return f"{CREDENTIAL.action} If it is no secret, end the line with {way_out}."
