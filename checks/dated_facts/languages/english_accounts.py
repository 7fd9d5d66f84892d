"""How English opens an account of work. The notation is explained in `phrases.py`."""

from __future__ import annotations

from memtend.checks.dated_facts.languages.english import words

WORK_DONE = """
    ^ also|then|just|successfully|now? @work !by|when|if|files|rows|items|records|code|from|via|at|inside|@be|as
    ^ <date> :|—|, @work
    ^ <date> :|—|,? … @work
    ^ … ( <date>|<ref> ) :|— @work
    ^ @stage|session|pr|iteration … ( … ) :|—? @work|closes|adds|fixes
    ^ … :|— @work !by|when|if|on|at|from|via|in|for|as|with|:|or|and
    ^ … ( … ) :|— @work !by|when|if|on|at|from|via|in|for|as|with
    ^ in|on|during … , @work
    ^ @stage|pr @value @be|:|—? complete|completed|done|finished|closed|shipped|merged|landed
    ^ @stage|pr @value @work
    ^ @stage|session|pr|iteration @value :|— … @work
    ^ @stage|session|pr|iteration @value ( … ) :|—? … @work|complete
    ^ … @work in|with|by|on commit|commits|pr|<ref>|<date>
    —|;|, @work <date>
    :|— @work in commit|commits|pr|<ref>
    ^ @stage|pr @value ( … ) @be? marked? closed|complete|completed|done|merged
    ^ … now uses|has|have|use|lives|live|includes|supports|shows|calls|wraps|renders|returns|accepts|takes
    ^ no changes|change to
    <n> insertions|deletions
    <n> passed
    ^ status|verdict|result : fixed|approved|done|complete|completed|resolved|merged|shipped
    ^|,|session|today|yesterday i|we @have? also|then|just? @work|split|set|put
    <code>|<id> … added|removed|renamed|deleted to|from <code>|<id>
    ^ … :|— … <code>|<id> … added|removed|deleted $|for|to
    ^ … : added|moved|renamed to
    — approved|resolved|fixed|merged|done|closed —|$
    ^ @stage @value ( … ) : -ed
    ^ … :|— … was|were -ly? @work !by|because|when
    ^ … was|were|been -ly? @work !by|because|when
    ^ <code>|<id> —|:? @work $|to|from|with|in
    ^ … @edited from|to|into <code>|<id>|<version>|<quote>
    ^ … @edited :|$
    reviewed|verified|fixed and approved|merged
    this diff
"""

NOT_AN_ACCOUNT = words("is are can will may must when if where which no not last")
"""Next to a word in -ed, one of these shows that it tells of no work: "Generated files are…", "Last updated"."""
ADJECTIVES = words("unified simplified optimized generated improved reduced extended integrated eliminated tested")
"""These open a description as often as an account: "Simplified error handling"."""
DATING = words("added created updated written migrated")
"""Right before a date, these give the age of the note itself."""
