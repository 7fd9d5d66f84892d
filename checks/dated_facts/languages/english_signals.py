"""What English says when a fact is true only of its moment. The notation is explained in `phrases.py`."""

from __future__ import annotations

from typing import NamedTuple


class Signal(NamedTuple):
    name: str
    reason: str
    """Follows the quoted words in the message."""
    example: str
    sure: str = ""
    """Phrases that block, one to a line."""
    doubtful: str = ""
    """Phrases that are reported, and block if the heading or a second signal agrees."""
    faint: str = ""
    """Phrases that are common in lasting facts too. They are reported only under a heading that agrees."""
    in_rules: bool = False
    """Still worth a report inside an instruction."""
    in_past: bool = False
    """It rots in the past tense too."""
    in_asides: bool = True
    """It blocks even late in a long block."""


PRESENT_MOMENT = Signal(
    "present-moment",
    "is true only on the day it was written",
    "The importer currently skips archived rows.",
    sure="""
        ^|:|—|;|,|(|@be|@have|we|it|i|they|not|does|do|but|and currently|presently !<quote>|empty
        !@article|than|as currently|presently -s|only|has|have|@be|no|not|@value|:|$
        right now
        at the moment $|@be|we|there|only|no
        at present
        as of now|today|writing
        as of this writing|session
        at the? time of writing
        as things|it stand|stands
        ^ so far !as
        only|none|no|@done|@count … so far $
        ^ only|no|nothing|none|nobody … today $|@be|and|but
        ^ today ,|only|there|it|we|nothing|no
        status|state|progress|count|total (|:|,? as of <date>|@month|may
        ^|:|( current|currently|latest :|at|on @value
    """,
    doubtful="""
        !@article|than|as currently|presently !-ing|-ed|active|open|empty|on|in|at
        so far !as
        thus far
        !up|out to date $
        no|nothing|none|only|zero … today $|and|but|because
        nowadays
        these days
        at this time|stage $
        as of <date>|@month|may
        ^ the? current system|implementation|codebase|code|setup|architecture|approach|design|plan|workaround|@progress
        ^ current … :
        ^ current … ( <date>|<n>
        ( current|currently :|@value
        @be|@have recently -ed|been
        ^ recently
        @be on leave|vacation|holiday|sabbatical
        now|currently @be? at? <n>|<version>|<percent> $|@grows
        last known|checked|measured|seen|counted :|@value
        @be running low $|on
        @be almost|nearly full|exhausted|used $|up
        @be <percent> full|used
        project|product|app|repo|we @be still? in|at the|an? early|alpha|beta|mvp|prototype|pre-launch|pre-release
    """,
    faint="""
        current system|implementation|codebase|code|setup|architecture|approach|design|plan|behavior|behaviour|@progress
        current schema|config|usage|scale|size|count|limit|value|set|baseline
        as of @value|@stage|pr|commit
        this round|session|pass|iteration|cycle
        at this point
        ^ current
        !@article|of|to|from|than|is|vs|and|or today $|and|but|only|because|by|@be
        ^ the? latest|ongoing
        @be now
    """,
    in_asides=False,
)
STOPGAP = Signal(
    "stopgap",
    "describes a stopgap, and nothing says when it ends",
    "The nightly export is switched off for now.",
    sure="""
        for now
        for the time being
        for the moment $
        @be|^|(|—|: temporarily disabled|pinned|off|broken|paused|skipped|removed|reverted|hardcoded|commented
        disabled|skipped|paused|parked|pinned|stubbed … until … @be fixed|resolved|implemented|released|migrated|merged
        disabled|skipped|paused|parked|pinned|stubbed|omitted|blocked|deferred pending
    """,
    doubtful="""
        temporary workaround|hack|fix|measure|solution|shim|stub
        until … @be fixed|resolved|implemented|released|migrated|ported|upgraded
        until … lands|ships
        until @stage|pr|issue|bug @value
        until <ref>
        until further notice
        until we|i migrate|upgrade|switch|add|decide|ship|fix
        ^ once|after pr|mr? <ref>|<id> merges|lands|ships
        ^ once|after pr|mr? <ref>|<id> @be merged|released
        will change|go|move … once|after … ships|lands|merges
        in the meantime
        interim solution|fix|measure|workaround
    """,
    faint="""
        stopgap|temporarily|transitional|provisional|interim
        @be a|an? just|only|still? placeholder|placeholders|mocked|disabled|skipped $|for|until
    """,
    in_rules=True,
)
RELATIVE_DAY = Signal(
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
)
RUNNING_COUNT = Signal(
    "running-count",
    "is a count that the next change will alter",
    "The suite has 412 tests.",
    sure="""
        !all|the <n>|<ratio> unit|integration|<id>? @tests (|,|@be? all? passing|green|failing|total
        ^|:|,|(|—|; all? <n>|<ratio> unit|integration|<id>? @tests pass|passing
        <n>|<ratio> passing|failing $|@tests
        <n> pass|passing , <n>|zero fail|failing|failures|skip|skipped
        @have|contains|totals <n> unit|integration|passing|<id>? @tests
        there @be <n> … @tests|migrations
        ^ total|tests : <n> … @tests
        ^ tests : <n>|<ratio> passed|pass
        test|suite count|total|baseline @be|:|= now? <n>
        total @tests : <n>
        suite|baseline @be|: now? <n>|<ratio> @tests|pass|passed
        coverage @be|stands|sits now? at? <percent>
        now @have|at|contains|totals <n> … @grows
        ^|:|,|(|—|@be|@have @count open @item|bugs
        @count @grows|tasks|items|stories remaining|remain|left $
        <n>|<ratio>|<percent> … done|complete|migrated|converted , <n> remaining|left|pending|to
        <n> @tests|@grows … as of
        <n> @tests … , all green|passing $
        ^ all? tests|suite green|pass|passing ( <n>|<ratio> )
        ^ <n> of <n> … migrated|ported|converted|translated|done|complete $
    """,
    doubtful="""
        <n>|<ratio> unit|integration|new|<id>? @tests !in|that|per|run|at|to
        <n>|<ratio> test files|cases|suites|classes|functions
        <n> passed
        coverage : <percent>
        <percent>|<ratio> complete|done|implemented|migrated
        there @be <n> @grows
        we have <n> @grows
        ^ <n> @grows use|have|remain|exist|import|need
        <n> @grows total|remain
        ^ total : <n> @grows
        ^ total … @grows|items : <n> $
        <n> of <n> … @done|done|complete
        only <n> of <n>
        all <n> … implemented
        <n> … @be? published|uploaded|scheduled|queued|remaining|outstanding|open|pending $
        @have|contains about|over|around <n> @grows $|in|across|and|total
        @count hardcoded|untested|unused|remaining|known|outstanding|pre-existing|failing
        <n> … missing|lack|lacking
        ^|:|all|(|— <n> @grows , <n> @grows
        ^ <n> @grows , <n>
        ^ <n> total … @grows
        ^ the? repo|repository|codebase|project|app|db|database @have|holds|contains about|over|around? <n> @grows
        ^ bundle|binary|image|repo|database size @be|: about|around? <n>
        ^ about? half|most of … … @have been ported|migrated|converted|translated|rewritten
        @count … warnings|errors|failures|tests|test|bugs|cases remain|remains $
        ^ ci|build|suite|main @be green $
        ^ <n> … @grows|stories across <n>
        @have <n> … tests $|in|for|covering
    """,
    faint="""
        <percent> test|line|branch? coverage
        <n> of <n>
    """,
)
LATEST_OF_SERIES = Signal(
    "latest-of-series",
    "names the latest of a series, which the next one replaces",
    "The highest migration is 0087.",
    sure="""
        highest|latest|newest … @series @be|:|= now|currently? @value
        most recent … @series @be|:|= @value
        current … @series @be|:|= @value
        ^|the|( last used|applied|merged|shipped|known? migration|adr|release|tag|pr|episode number? is|: @value
        next free|available|unused … @be|:|= @value
        next migration|adr|rfc|ticket|episode|release|version number|id? @be|:|= @value
        next migration|adr|rfc number|id? should|will be @value
        @value is the latest|newest|highest|current @series|$
        migrations|adrs go|run|@be? up to|through @value
        head @be at <id>
        ^|the last deployed|published|shipped|released|applied|merged|completed @series is|: @value
        current … count|total|number|baseline|head|streak @be|:|= @value
        latest|newest|highest … @series @be|:|= <code>
        @series|@stage @value through|to|— @value @be @done
        ^ next id|number : @value
        ^ the? migrations|adrs @be at|on @value
        next one @be|: @value $
    """,
    doubtful="""
        latest|newest @be|: @value
        ( latest|newest )
        @value (|, current|latest $
        latest|newest|highest @series (|,? @value
        @be the latest|newest
        @be|already on the? latest
        we @be on|at <version>|<n>
        ^ version : <version>
        ^ the? db|database? schema version? @be? at|on? <version>
        ^ prod|production|staging @be on|at|running commit|version|tag? <version>|<id>
        ^ last synced|rebased|deployed|released … at|to|on @value
        ^ the? next release|version will
        @be at|on version <version>|<n>
        ^ the? latest|last session|release|run|deploy|commit :|-ed
    """,
    faint="latest|newest !first",
)
