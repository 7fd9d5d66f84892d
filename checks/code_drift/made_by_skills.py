"""Sets aside the drift of a skill that installs what it cites, and so is right although the repo lacks it."""

import re
from collections.abc import Mapping, Sequence

from memtend.checks.code_drift.verdicts import Drift
from memtend.code.files import Code
from memtend.stores.store import Store

# For example: "cp a.ts PATH", "git show main:a.ts > PATH", "Create `PATH`", and "`PATH` and `b.ts` both exist".
_MAKES_OR_LOOKS_FOR = r"""(?imx)
    (?: [ ]>>?[ ]* | \b(?:cp|mv|ln)[ ]\S[^\n]{0,200}[ ] | \b(?:touch|mkdir(?:[ ]-p)?)[ ] ) PATH [ ]*$
  | \b(?:create|check[ ]if|check[ ]whether)[ ](?:an?[ ]|the[ ])? ` PATH /?`
  | ` PATH ` [^`\n.]{0,20} (?:`[^`\n]{1,100}`[^`\n.]{0,20}){0,4} \bexists?[ ]*$
"""


def without_what_skills_make(found: Sequence[Drift], store_of: Mapping[str, Store], code: Code) -> list[Drift]:
    """Drops what a skill says of a missing file that it makes or looks for, and of all that went in the same commit."""

    def skill_of(drift: Drift) -> str:
        return store_of[drift.note].skills.get(drift.note, drift.note)

    def is_made(drift: Drift) -> bool:
        store = store_of[drift.note]
        if store.roles[drift.note] != "on-demand" or drift.now or drift.path in code.files:
            return False
        names = (drift.path, drift.cited) if drift.rule == "missing-path" else (drift.path,)
        pattern = _MAKES_OR_LOOKS_FOR.replace("PATH", f"(?:{'|'.join(map(re.escape, names))})")
        return any(re.search(pattern, store.documents[path].text) for path in {drift.note, skill_of(drift)})

    made = {(skill_of(drift), drift.commit or drift.path) for drift in found if is_made(drift)}
    return [drift for drift in found if drift.edits or (skill_of(drift), drift.commit or drift.path) not in made]
