"""What English says when a fact is true only of its moment. The notation is explained in `phrases.py`."""

from __future__ import annotations

from typing import Literal, NamedTuple


class Signal(NamedTuple):
    name: str
    reason: str
    """Follows the quoted words in the message."""
    example: str
    sure: str = ""
    """Phrases that block, one to a line."""
    doubtful: str = ""
    """Phrases that are only reported, unless the heading agrees."""
    in_rules: bool = False
    """Still worth a report inside an instruction."""
    in_past: bool = False
    """It rots in the past tense too."""
    in_asides: bool = True
    """It blocks even late in a long block."""


SIGNALS = (
    Signal(
        "present-moment",
        "is true only on the day it was written",
        "The importer currently skips archived rows.",
        sure="""
            ^|:|—|;|,|(|@be|@have|we|it|i|they|not|does|do|but|and currently|presently !<quote>|empty
            !@article|than|as currently|presently -s|only|has|have|@be|no|not|$
            right now
            at the moment $|@be|we|there|only|no
            at present
            as of now|today|writing
            as of this writing
            at the? time of writing
            as things|it stand|stands
            ^ so far !as
            only|none|no|@done|@count … so far $
            ^ only|no|nothing|none|nobody … today $|@be|and|but
            ^ today ,|only|there|it|we|nothing|no
        """,
        doubtful="""
            !@article|than|as currently|presently !-ing|-ed|active|open|empty
            so far !as
            thus far
            !up|out to date $
            !@article|of|to|from|than|is today $|and|but|only|because|by|@be
            nowadays
            these days
            at this time|stage $
            as of <date>|@month|<version>
            current system|implementation|codebase|setup|architecture|approach|design|plan|focus|priority|workaround
            ^ current … :
            @be|@have recently -ed|been
            ^ recently
            @be running low
            ^ the? latest|active|ongoing … session|work|effort|sprint|run
            @be on leave|vacation|holiday
            !@article current code|state|behaviour|behavior|schema|config|usage|scale|size|count|limit|status
            the current code|codebase|schema|scale|count|status
            now|currently @be? at? <n>|<version>|<percent> $|@grows
        """,
        in_asides=False,
    ),
    Signal(
        "stopgap",
        "describes a stopgap, and nothing says when it ends",
        "The nightly export is switched off for now.",
        sure="""
            for now
            for the time being
            for the moment $
            @be temporarily disabled|pinned|off|broken|paused|skipped|removed|reverted|hardcoded
        """,
        doubtful="""
            temporary workaround|hack|fix|measure|solution
            until … @be fixed|resolved|implemented|released|migrated
            until … lands|ships
            until further notice
            in the meantime
        """,
        in_rules=True,
    ),
    Signal(
        "relative-day",
        "is counted from a day that the reader does not know",
        "The vendor call is next week.",
        sure="""
            !@article|to|and|or|vs|than|, tomorrow|tonight !and|or
            !@article|to|and|or|vs|than yesterday !and|or
            !@article|to next week|month|quarter|sprint|@weekday
            !@article last week|night|@weekday !of
            this week|weekend|sprint|morning|afternoon|evening|@weekday
            earlier|later today
            due|by today
        """,
        doubtful="""
            this month|quarter|year
            !@article last month|quarter|year|sprint !of
            !@article next year
            days|weeks|months ago
            due|deadline|scheduled|planned is|for|on|by? @weekday|@month !<n>
            coming days|weeks|months
            coming soon
        """,
        in_past=True,
    ),
    Signal(
        "unfinished",
        "stops being true when the work is done",
        "Refunds are not yet implemented.",
        sure="""
            not yet been|be? fully|being? @done|working|live|complete|supports|support|using
            not been? fully? @done … yet
            not support|have|use|handle|cover|implement|work … yet $
            @be|@have yet to
            ^|:|—|;|( no|nothing|none … yet $
            there @be no … yet
            @have no … yet $
            :|—|( not yet|started $
            still @unsettled $|:|in|on|and|as|for|from
            still pending|unimplemented|unmerged|untested|unfixed|unresolved|undecided|outstanding
            still needs|need to be @changed|@done
            still to do|come|be
            remain|remains unimplemented|unmerged|untested|unfixed|unresolved|undecided|outstanding|unverified
            remain|remains to be
            @be|:|—|( tbd
            to be determined|decided $|with|later
            @be next $|to|up
            @be not -ed yet $
            @be|:|—|, still missing|needed|todo
            ^|( not yet
            not yet been|be? @changed|committed|pushed|run|enforced|applied|configured|resolved|released|created
            @have not been? @done|started|committed … yet
            next session|sprint|pr should|:
            @stage @value @be? not started|done|implemented|finished
            @stage @value @be|:|— pending|next|planned|upcoming|deferred|todo|open
            ^|(|—|;|: next step|steps|task|action|priority|milestone|up @be|:
            ^ the next step|task|milestone is to
        """,
        doubtful="""
            not yet
            not|no|nothing … yet $
            @be not implemented|wired|started|finished
            not verified|tested|investigated $
            never been? implemented|wired|built|finished
            unimplemented
            tbd
            still needed $|before
            still needs|need|lacks|lack
            still @have no|zero
            remain|remains open|@unsettled
            need|needs to be @changed
            needs|need investigation|fixing|updating|refactoring|cleanup|work|verification|testing
            will need|be @changed
            @be planned $|for|but|as
            (|:|— planned|deferred|postponed|unfixed|unresolved|stub $
            deferred|postponed to|until … phase|pr|release|sprint|later|milestone|<version>
            for|in|as a follow-up|followup
            in a future|later pr|release|phase|sprint|iteration
            we|i plan|intend|hope to
            open item|question|bug|gap $|:|@be
            @be a|an? just|only|still? stub|stubs|stubbed $
            @be not? fixed|committed|pushed|merged|deployed yet
            ,|(|—|;|but not fixed|committed|pushed|merged|deployed|done|implemented|started|wired
            still uses|contains|references|points|lives|sits|sitting|hardcodes|imports|unused
            still has a|an|the|@count|<code>
            still on|in the? old|legacy|<version>
            still recommended|required $|before
            left|stays|,|; open $
            remaining open|work|items|gap|gaps|tasks|steps|phases|todos|issues
            for|in the? next round|session|phase|batch
            next round|phase should|will|@be|:
            !@article next step|steps|task|action @be
            @be dead code
            nothing|nobody calls|uses|reads|imports|consumes|exercises
            none sets|covers|exercises|tests|uses
            no current|existing caller|callers|test|tests|consumer|consumers|users
            no … exists|exist $|for|in
            @be a|an? just|only|still? placeholder|placeholders $|for|until
            @be|were not done|ported|migrated|built|written|documented|tested|addressed|fixed
            should be @changed
            to be @changed later|in|once|when
            will land|ship|follow|come|arrive
            ^ we|i? will … later|soon|eventually $
            ^ still? need to add|fix|implement|write|update|migrate|investigate|decide|remove|finish
            highest|top priority $|because|item|fix
            highest-priority item|fix|task|gap
        """,
    ),
    Signal(
        "in-flight",
        "describes work in flight",
        "PR 41 is waiting for review.",
        sure="""
            @be|^|(|:|—|,|; still|now? awaiting … @verdict
            @be|^|(|:|—|,|; still|now? waiting for|on … @verdict
            @be|(|—|,|; still? pending @verdict
            @be|(|:|— still|now? in progress|flight|review|development $|on|for|in|and|but|as
            @be|(|:|— still|now? underway|wip|unmerged $|on|for|in|and|but
            @be|(|:|— still? on hold
            @be|(|:|— still? under review|development|investigation|construction|discussion
            @be a? work in progress
            @value|<code> @be still|now? open|unmerged|draft $|against|and|but|on|with
            pr|mr|issue|ticket @value @be? still? open|pending|blocked|ready
            we|i @be still|now? working|migrating|investigating|rewriting|waiting|refactoring|moving|porting|evaluating
            @be being migrated|rewritten|refactored|investigated|reworked|phased|ported|developed|redesigned|worked
            @count uncommitted|unpushed|unmerged
            @count commits ahead|behind
            ^ waiting|blocked on !<code>|a|an … to
            sprint|phase|milestone @value @be active|current|ongoing
            @be|still blocked on … @verdict|@item
        """,
        doubtful="""
            @be|^|(|:|—|, awaiting|pending !<code>|state|status|:
            @be blocked on
            @be|still|remain|remains uncommitted|unpushed
            @be working|preparing on|for
            unmerged|unpushed work|changes|commits
            ^ waiting|blocked on
            @be|, ready for|to review|merge
            :|—|( in-progress|ongoing|paused $
            ci|build|suite|pipeline|main @be red|failing|broken
            @be failing|broken on|in|since
            pre-existing|preexisting … failures|errors|warnings
            lives|sits|work|@be only? on branch <code>|<id>
            waiting on|for … @verdict|@item
        """,
    ),
    Signal(
        "status-label",
        "marks open work, which will be done or dropped",
        "TODO: move the cron job to the worker.",
        sure="""
            ^|(|—|; todo|fixme|wip|tbd :
            ^ missing|remaining|outstanding|blocker|blockers|next|unresolved : !$
            ^ remaining|outstanding|pending|open|unfinished work|items|tasks|issues|questions|bugs|todos|prs : !$
            ^ in progress :
            ^ open item|issue|question|bug|gap|task :
            ^ up next :
            ^ current status|focus|task|sprint|phase|branch|blocker|priority|work|milestone : !$
            ^ active branch|task|sprint|work|pr : !$
            ^ status : @unsettled|draft|planning|planned|awaiting|waiting|paused|in-progress|ongoing|deferred
            ^ status : not started|fixed|implemented
            ^ investigation|decision needed : !$
        """,
        doubtful="""
            ^ planned|follow-up|follow-ups|future|gap|gaps|passing|failing|progress|deferred :
            ^ future work|improvement|improvements|enhancement :
            ^ known issue|issues|bug|bugs|gap|gaps :
            ^ fix|action|work needed|required :
            ^ pending|blocked|open : !the|a|an
        """,
    ),
    Signal(
        "running-count",
        "is a count that the next change will alter",
        "The suite has 412 tests.",
        sure="""
            !all|the <n>|<ratio> unit|integration|<id>? @tests @be? all? passing|green|failing|total
            ^|:|,|(|—|; all? <n>|<ratio> unit|integration|<id>? @tests pass|passing
            <n>|<ratio> passing|failing $|@tests
            @have|contains|totals <n> unit|integration|passing|<id>? @tests
            there @be <n> … @tests|migrations
            ^ total|tests : <n> … @tests
            ^ tests : <n>|<ratio> passed|pass
            test count|total|baseline @be|:|= now? <n>
            total @tests : <n>
            coverage @be|:|stands|sits now? at? <percent>
            now @have|at|contains|totals <n> … @grows
            <n> open @item|bugs
            @count @grows|tasks|items|stories remaining
            <n>|<ratio>|<percent> … done|complete|migrated|converted , <n> remaining|left|pending|to
        """,
        doubtful="""
            <n>|<ratio> unit|integration|route|new|<id>? @tests !in|that|per|run|at
            <n>|<ratio> test files|cases|suites|classes
            <n> passed
            <percent> test|line|branch? coverage
            <percent>|<ratio> complete|done|implemented|migrated
            ( <n> lines|loc )
            there @be <n> @grows
            we have <n> @grows
            ^ <n> @grows use|have|remain|exist|import|need
            <n> @grows total|remain
            ^ total : <n> @grows
            <n> of <n> … @done
            all <n> … implemented
            <n> … @be? published|uploaded|scheduled|queued|remaining|outstanding|open|pending $
            @be about|over|around? <n> lines|loc $
            @have|contains about|over|around <n> @grows $|in|across|and|total
            <n> hardcoded|untested|missing|unused|remaining|known
        """,
    ),
    Signal(
        "latest-of-series",
        "names the latest of a series, which the next one replaces",
        "The highest migration is 0052.",
        sure="""
            highest|latest|newest … @series @be|:|= now|currently? @value
            most recent … @series @be|:|= @value
            current app|schema|stable|package|project|db|production? @series @be|:|= @value
            ^|the last used|applied|merged|shipped|published? migration|adr|release|tag|pr|episode number? is|: @value
            next free|available|unused … @be|:|= @value
            next migration|adr|rfc|ticket|episode|release|version number|id? @be|:|= @value
            next migration|adr|rfc number|id? should|will be @value
            @value is the latest|newest|highest|current @series|$
            migrations|adrs go|run|@be? up to|through @value
            head @be at <id>
            ^|the last deployed|published|shipped|released|applied|merged @series is|: @value
            current … count|total|number|baseline|head|streak @be|:|= @value
            latest|newest|highest … @series @be|:|= <code>
            @series|@stage @value through|to|— @value @be @done
        """,
        doubtful="""
            latest|newest @be|: @value
            ( latest|newest|current )
            latest|newest|highest @series (|,? @value
            @be the latest|newest
            we @be on|at <version>|<n>
            ^ version : <version>
            @be at|on version <version>|<n>
        """,
    ),
    Signal(
        "test-gap",
        "stops being true when someone writes the test",
        "The refund path has no tests.",
        sure="""
            ^|:|—|,|@have zero unit|integration|test|<id>? tests|coverage
            @have no unit|integration|automated|test|<id>? tests|coverage $|for|at|and
            there @be no unit|integration|automated|<id>? tests $|for|at|covering
            @be completely|entirely|largely? untested $
        """,
        doubtful="""
            ^|:|— no … tests|coverage $|for|exist
            untested
            missing … tests
            @be not covered by … test|tests
        """,
    ),
)

WANTING = frozenset(
    "should need needs add could fix bug broken instead incorrect wrong ignores unused hardcoded".split()
)
"""Under a heading about gaps, these mark a block as a complaint or a proposal and not background."""

PROGRESS = frozenset(
    """<n> <ratio> <percent> <date> <ref> status done complete completed published scheduled deployed merged live
    passing failing working started open ready active""".split()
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

ABSENCE = """
    ^|:|—|; no|zero|missing|lacks|only|nothing|none !<n>
    @have|with|but no|zero
    lacks|lack|lacking|missing|hardcoded
    but … not|never|only
    does|do|@be not !a|an|the
"""
"""Says that something is lacking: a fact of design anywhere else, an open gap under a heading about gaps."""

Section = Literal["open work", "gaps", "open points", "status", "work done", "examples", "checklist"]
HEADINGS: dict[Section, str] = {
    "examples": """
        example|examples|template|templates|anti-patterns|glossary|legend
        ^ bad|good|wrong $|:
    """,
    "open work": """
        ^ immediate|suggested|recommended? next steps|step|up|actions|tasks|session $|:
        ^ todo|todos|to-do|wip|backlog|blockers|next|remaining|outstanding|pending list? $|:
        ^ in progress|flight $|:
        ^ work in progress $|:
        ^ to do $|:
        ^ up next $|:
        ^ what is still? open|outstanding|pending|unfinished $|:
        ^ still open|outstanding|pending $|:
        ^ what remains $|:|to
        ^ what is next|left|remaining|missing $|:|to
        ^ still|left to do|build $|:
        ^ open|remaining|outstanding|pending|unfinished|active|current work|items|tasks|todos|prs|bugs|blockers $|:
        ^ current focus|sprint|priorities|task $|:
        ^ not yet @done $|:
    """,
    "gaps": """
        gap|gaps $|:|<n>|and|found|identified
        ^ critical|still? missing $|:|features|pieces|functionality|tests|coverage|items|from
        not yet
        not implemented|done|started|working
        zero|no coverage|tests
        open|minor|major|critical|remaining|outstanding issues|bugs|problems $|:
        ^ <n>? critical|major|moderate|minor :
    """,
    "open points": """
        known|open|remaining|outstanding issues|bugs|questions|findings|decisions|threads $|:
        ^ open|planned|deferred|upcoming|roadmap|follow-ups|unresolved $|:|features|work
        ^ future work|improvements|enhancements|plans
        tech|technical debt
        ^ priority recommendation|recommendations
        ^ high|medium|low priority
        quick wins
        top pick|priorities
        need|needs to be @changed
        ( pending|open|unfixed|wip|todo|planned )
        in progress
    """,
    "checklist": "checklist|checklists|criteria",
    "status": """
        status|progress $|:
        current … state|status|situation
        ^ last|latest|current session $|:
        as of <date>|@month
    """,
    "work done": """
        ^ recent|completed changes|work|updates
        ^ completed|done|shipped|accomplished|accomplishments|changelog $|:
        what was|we|i done|did|@work
        ^ what changed|shipped|landed
        ^ @work $|:
        changes|work made|done|completed
        bugs|issues … fixed
        files changed|modified|touched
    """,
}
"""What a heading, or the line that introduces a list, says of the blocks below it. The first that fits counts."""

WORK_DONE = """
    ^ also|then|just|successfully? @work !:|by|when|files|rows|items|records|code|from|via|at|@month|@be|as
    ^ <date> :|—|, @work
    ^ <date> :|—|,? … @work
    ^ … ( <date>|<ref> ) :|— @work
    ^ round|phase|step|session|pr|task|story|iteration|sprint … ( … ) :|— @work|closes|adds|fixes
    ^ … :|— @work @article|<code>|<n>|all
    ^ in|on|during … , @work
    ^ @stage @value @be|:|—? complete|completed|done|finished|closed|shipped|merged|landed
    ^ @stage @value @work
    ^ … @work in|with|by|on commit|pr|<ref>|<date>
    ^ … now uses|has|have|use|lives|live|includes|supports|shows|calls|wraps|renders|returns
    ^ no changes|change to
    purely additive
    <n> insertions|deletions
    <n> passed
    ^ round|phase|step|session|pr|task|story|iteration|sprint @value :|— … @work
    ^ status|verdict|result : fixed|approved|done|complete|completed|resolved|merged|shipped
    ^ resolved|fixed|done|completed $|:
    ^|,|session|today|yesterday i|we @have? also|then|just? @work|split|set|put
    ^ … was|were|been @work !by|because|when
    ^ <code>|<id> —|:? @work $|to|from|with|in
    ^ … removed|deleted|renamed|moved|added|migrated|upgraded|bumped from|to <code>|<id>|<version>
    reviewed|verified|fixed and approved|merged
    this|the diff
    diff @be|confirmed|showed
    verified fixed
"""
"""Openings of an account of work."""

LOG_HEADINGS = frozenset("checkpoint session sessions log entry journal diary standup handoff retro snapshot".split())
"""With a date, one of these makes a heading that of a record."""
PROVENANCE_COLUMNS = frozenset("source sources evidence verified added author owner recorded provenance seen".split())
EXPIRY_COLUMNS = frozenset("recheck expires expiry until revisit".split())
