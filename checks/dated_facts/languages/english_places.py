"""What a heading, a column or a template says of the blocks it holds. The notation is explained in `phrases.py`."""

from __future__ import annotations

from typing import Literal

Section = Literal[
    "open work", "gaps", "backlog", "open points", "status", "findings", "work done", "examples", "lasting"
]
HEADINGS: dict[Section, str] = {
    "examples": """
        example|examples|template|templates|anti-patterns|glossary|legend
        ^ bad|good|wrong $|:
        ^ what happens $|:
    """,
    "work done": """
        ^ recent|completed changes|work|updates|epics|stories|tasks|phases
        ^ completed|done|shipped|accomplished|accomplishments|changelog $|:
        what was|we|i done|did|@work
        ^ what changed|shipped|landed
        ^ @edited|fixed|changed|landed|built|resolved $|:|<date>
        changes|work|fix|fixes made|done|completed|applied
        bugs|issues|gap|gaps … fixed|closed|resolved|addressed
        files|tests|coverage|pages|docs changed|fixed|modified|touched|created|added|updated|deleted|removed
        changes|change|session|work summary
    """,
    "open work": """
        ^ immediate|suggested|recommended? next steps|step|up|actions|tasks|session $|:
        ^ todo|todos|to-do|wip|backlog|blockers|next|remaining|outstanding|pending list? $|:
        ^ in progress|flight $|:
        ^ work in progress $|:
        ^ to do $|:
        ^ up next $|:
        ^ next steps for
        ^ what is still? open|outstanding|pending|unfinished $|:
        ^ still open|outstanding|pending $|:
        ^ what remains $|:|to
        ^ what is next|left|remaining|missing $|:|to
        ^ still|left to do|build $|:
        ^ open|remaining|outstanding|pending|unfinished|active|current work|items|tasks|todos|prs|bugs|blockers $|:
        ^ open|remaining|outstanding|pending follow-ups $|:
        ^ current focus|sprint|priorities|task|objective $|:
        ^ not yet @done $|:
    """,
    "gaps": """
        gaps $|:|and|found|identified
        ^ known|open|remaining gap
        ^ gap : $
        ^ missing … keys|features|tests|docs|pieces $
        ^ critical|still? missing $|:|features|pieces|functionality|tests|coverage|items|from
        zero|no coverage|tests
        open|minor|major|critical|remaining|outstanding|important issues|bugs|problems $|:
        ^ blocking|non-blocking|blockers findings|issues? :
        blocking|non-blocking findings|issues $|:
        bugs|issues|failures blocking
        ^ <n>? @severity|gap <n>? :|— … … @lack
    """,
    "backlog": """
        ^ known|still? open|remaining|outstanding|pending|unresolved|unfinished … @chores
        ^ deferred|planned|upcoming … @chores
        ^ open|planned|deferred|upcoming|postponed|parked|unresolved $|:|still|follow-up|for|to
        ^ follow-ups|followups $|:|for|to
        ^ follow-up :? $
        ^ follow-up for|to
        ^ future|possible|potential|proposed|suggested @chores
        ^ action|refinement|follow-up|followup|backlog|todo items|work|tasks
        ( next session|sessions|sprint|release )
        todo|todos|to-dos $|:
        ^ pending|remaining|outstanding|deferred|unfinished … $|:
        not yet @done|@changed
        not implemented|done|started $
        still open|pending|outstanding|needed|to|missing
        need|needs to be @changed
        ( pending|open|unfixed|wip|todo|planned|deferred )
        —|:|(|work in progress $
        files|changes|( ready for|to commit|merge|review $
        do later
    """,
    "open points": """
        known issues|bugs|problems $|:
        roadmap|recommendations|ideas|opportunities $|:
        tech|technical debt
        ^ priority recommendation|recommendations
        ^ high|medium|low priority
        ^ p0|p1|p2|p3
        quick wins
        top priorities
        ^ future
        !for open|remaining|outstanding|pending|deferred|planned|action|refinement|follow-up @chores $|:
        next steps|session|sessions|sprint|release $|:|for
        not fixed|addressed $
        not yet
        review findings
        issues|bugs|problems found|identified $|:|during|in
        pre-existing|preexisting … failures|bugs|issues|errors
        bug|bugs|issues filed $|:
        ^ recommended|suggested priority|priorities|fixes|improvements|work
        top pick|picks
        improvement ideas|opportunities
        updates|changes|fixes|work|decisions needed $|:
        ( week|weeks <n>|<id> )
    """,
    "lasting": """
        checklist|checklists|criteria|benefits|pros|cons|advantages|rules|conventions|principles
        ^ when|whenever|if … … … :
        lesson|lessons|gotchas|pitfalls|pattern|patterns|anti-pattern|common|recurring|symptom|symptoms|evidence
    """,
    "status": """
        ^ status|progress $|:
        current|project|implementation|test|build|migration|release|deployment|overall … status|progress $|:
        epic|phase|sprint|story|feature|pr|<ref> status|progress $|:
        !from|to|of|in|against|@order current … state|situation|phase $|:
        ^ last|latest|current session $|:
        as of <date>|@month|may
        ^ current … coverage|counts|numbers|metrics|totals
        ( current|currently :|@value|<ratio>
        <ratio> passing
        where things|we stand|stands|are|left
    """,
    "findings": """
        findings|audit|assessment|exploration|investigation|gap|gaps|roadmap|backlog
        issues|bugs|problems found|identified|blocking
        ^ issues|bugs $|:
        review (|of|<date>
        status $|:
        ^ <n>? major|moderate|minor|bug <ref>|<n>? :|—
    """,
}
"""What a heading, or the line that introduces a list, says of the blocks below it. The first that fits counts."""

LACKS = frozenset("no missing lack lacks zero without".split())
WANTING = frozenset(
    "should need needs could broken incorrect wrong ignores unused hardcoded duplicated inconsistent".split()
)
"""Under a heading about gaps, these mark a block as a complaint or a proposal and not background."""

SETTLED = frozenset(
    "fixed resolved closed addressed solved mitigated implemented accepted intentional deliberate was were".split()
)
"""With one of these, a heading or an item tells of a problem that is over, or that is meant to stay."""

PROGRESS = frozenset(
    """<percent> <date> <ref> status done complete completed published scheduled deployed merged live shipped
    implemented passing failing started open ready active""".split()
)
"""Under a heading about status, these mark a block as a report of progress and not a description."""

PLACEHOLDERS = frozenset(
    {
        "none yet",
        "nothing yet",
        "nothing here yet",
        "no entries yet",
        "no notes yet",
        "no memories yet",
        "no topics yet",
    }
)
"""What a template says where nothing has been written. The first real entry replaces it."""

TRACKING_COLUMNS = {
    **dict.fromkeys(("status", "progress", "board status"), "status"),
    **dict.fromkeys(("tests", "coverage", "test count", "passing", "passed"), "tally"),
    **dict.fromkeys(("effort", "estimate", "eta"), "estimate"),
}
OPEN_WORK_STATES = frozenset({"todo", "to do", "backlog", "not started", "in progress", "wip", "in review", "tbd"})
"""In a status column, only work has these."""
OPEN_STATES = OPEN_WORK_STATES | {
    *"open pending planned blocked deferred draft proposed partial ongoing waiting paused failing missing".split(),
    "on hold",
    "not implemented",
}
STATE_TABLES = frozenset("meaning means when trigger event transition from to condition label".split())
"""A table with one of these columns explains states, and does not report them."""

CHECKLISTS = frozenset({"checklist", "checklists"})
"""The boxes below such a heading stay unticked, for the next use."""
LOG_HEADINGS = frozenset("checkpoint session sessions log entry journal diary standup handoff retro snapshot".split())
"""With a date, one of these makes a heading that of a record."""
PROVENANCE_COLUMNS = frozenset("source sources evidence verified added author owner recorded provenance seen".split())
EXPIRY_COLUMNS = frozenset("recheck expires expiry until revisit".split())
