"""Keeps a hint from suggesting a command that the store's layout refuses."""

from __future__ import annotations

import re

from memtend.stores.store import Store


def fitted(hint: str, store: Store, path: str) -> str:
    """The advice stays where it can: "Move it with `COMMAND`." becomes "Move it."."""
    layout = store.layout
    refused = {
        "fix|refresh|check --fix": layout.edits_refused,
        "fix (?:merge|mv|archive|describe)": layout.has_fixed_files or store.roles.get(path) == "index",
        "fix (?:merge|archive)": layout.shape.section_of,
        "fix archive": not layout.shape.archive,
        "fix (?:review|backfill)": not layout.takes_dates,
    }
    if "`memtend " not in hint or not (names := "|".join(names for names, holds in refused.items() if holds)):
        return hint
    command = rf"`memtend (?:{names})\b[^`]*`"
    sentences = re.split(r"(?<=\.) (?=[A-Z`])", re.sub(rf"(?: with|:) {command}", "", hint))
    kept = [sentence for sentence in sentences if not re.search(command, sentence)]
    return " ".join(kept if kept == sentences else [*kept, "In this layout, memtend cannot make the edit for you."])
