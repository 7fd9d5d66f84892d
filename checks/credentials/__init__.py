"""Finds secrets in any text file of a store."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memtend.checks.context import Context
from memtend.checks.rule import Finding, Rule
from memtend.store.document import Screen, Secret
from memtend.store.model import Store
from memtend.store.settings import Settings

CREDENTIAL = Rule(
    "credential",
    "credentials",
    summary="A secret in any text file of a store",
    why="A store is pushed, cloned and loaded into every session.",
    action="Remove the value and say where it is kept instead. Rotate it if it was ever pushed.",
    acceptance="The file names where the secret is kept, not its value.",
    blocks=True,
    severity="error",
    even_when_old=True,
)
RULES = (CREDENTIAL,)
_URL_PASSWORD = re.compile(r"://[^\s:/@]{1,80}:([^\s/@$<{]{6,200})@")


def screen_for(settings: Settings) -> Screen:
    """The function that locates secrets in a text. Every document is masked with it before it is parsed."""
    return lambda text: [Secret(*match.span(1), "password in a URL") for match in _URL_PASSWORD.finditer(text)]


def check(store: Store, context: Context) -> Iterator[Finding]:
    for document in context.judged(store.documents.values()):
        yield from findings_in(document, context.settings)


def findings_in(document, settings: Settings) -> Iterator[Finding]:  # type: ignore[no-untyped-def]
    for secret in document.secrets:
        line = document.text.count("\n", 0, secret.start) + 1
        yield CREDENTIAL.finding(
            document.path, line, f"holds a {secret.pattern}", CREDENTIAL.action, key=secret.pattern
        )
