"""What English says of work that is not finished. The notation is explained in `phrases.py`."""

from __future__ import annotations

from memtend.checks.dated_facts.languages.english_signals import Signal

UNFINISHED = Signal(
    "unfinished",
    "stops being true when the work is done",
    "Refunds are not yet implemented.",
    sure="""
        not yet been|be? fully|being? @done|@changed|working|live|complete|supports|support|using|available|in|on|run
        not been? fully? @done|@changed … yet
        does|do not support|have|use|handle|cover|implement|work … yet $
        does|do not yet
        does|do not exist yet
        @be|@have yet to
        ^|:|—|; no|nothing|none … yet $
        there @be no … yet
        @have no … yet $
        :|—|( not yet|started $
        still @unsettled $|:|in|on|and|as|for|from
        still|remain|remains pending|unimplemented|unmerged|untested|unfixed|unresolved|undecided|outstanding|unverified
        @value|@item|question|finding|items|gap|bugs remain|remains|stays open
        still needs|need to be @changed|@done
        still to do|come|be
        remain|remains to be
        @be|:|—|( tbd
        to be determined|decided $|with|later
        @be next $|to|up
        @be not -ed yet $
        @be|:|—|, still missing|todo
        still missing <code>|<id>
        ^|( not yet
        @have not been? @done|started|committed … yet
        next session|sprint|pr should|:
        ^ next session|sprint —
        ^|;|—|, next is @value|@stage|pr|to
        @stage @value @be? not started|done|implemented|finished
        @stage @value @be|:|— pending|next|planned|upcoming|deferred|todo|open
        ^|(|—|;|: next step|steps|task|action|priority|milestone|up @be|:
        ^ the next step|task|milestone is to
        ^ the next … milestone|phase|sprint|priority is
        what is next|left|remaining :|is
        @be still not -ed|@done
        ) remain|remains open
        @be not done|finished $
        ^|:|; remaining open|work|tasks|todos !-ed
        ^ up next @be
        ^ where? we|i? left off at|on|with|:
        ^ still need to
        ^ to be investigated|decided|determined|confirmed|done|implemented $
        @stage @value … done|complete ,|; @stage @value next|remaining|remains|pending $
        ^ mostly|partially|partly|half done|implemented|complete $|:
        ^ the|this bug|issue|leak|crash|regression @be unfixed|unresolved|open $
    """,
    doubtful="""
        not yet
        not|no|nothing … yet $
        @be not implemented|wired|started|finished
        not implemented $
        not verified|tested|investigated $
        never been? implemented|wired|built|finished
        unimplemented
        tbd
        still needed $|before
        still needs|need|lacks|lack|missing
        still @have no|zero
        still does|do? not
        remain|remains open|@unsettled
        stay|stays|remain|remains deferred|parked
        need|needs to be @changed
        needs|need a|an? investigation|fixing|updating|refactoring|cleanup|work|verification|testing|rewrite|follow-up
        needs|need rewriting|adding|removing|replacing|porting|migrating|documenting|reviewing $
        needs|need a … fix|follow-up
        will need|be @changed
        @be planned $|for|but|as
        (|:|— planned|deferred|postponed|unfixed|unresolved|stub $
        ❌ (? missing
        deferred|postponed to|until … @stage|pr|release|later|follow-up|<version>|<ref>
        ^ deferred|postponed from|to|until
        land|lands|ships in <id>|@stage|pr
        for|in|as|to a follow-up|followup
        future|later pr|sprint|story|milestone
        future release|phase
        we|i|user plan|plans|intend|intends|hope to
        open item|items|question|bug|gap $|:|@be
        @be a|an? just|only|still? stub|stubs|stubbed $
        ,|(|—|;|but not fixed|committed|pushed|merged|deployed|done|implemented|started|wired
        ^|:|—|<code>|<id> still uses|contains|references|points|lives|sits|hardcodes|imports|unused
        still on|in|uses the? old|legacy
        left|,|; open $
        remaining open|work|items|gap|gaps|tasks|phases|todos|issues|bugs|follow-ups
        next round|phase|batch|session should|will|@be|:
        !@article next step|steps|task|action @be
        no current|existing caller|callers|test|tests|consumer|consumers|users
        @be not done|ported|migrated|built|written|addressed|fixed $
        to be @changed later|in|once|when
        will land|ship|follow|come|arrive
        ^|: will implement|add|create|update|migrate|build|write
        , none fixed|addressed|resolved $
        ^ we|i? will … later|soon|eventually $
        ^ still? need to add|fix|implement|write|update|migrate|investigate|decide|remove|finish
        tracked|logged as|in a? todo|follow-up|backlog|tech
        what is still open|missing|outstanding|pending
        ^ add|create|fix|implement|write|document|update|remove … ( <n> min|minutes|hour|hours|hrs|days )
        should be @changed in|later|once|before
        flagged|logged|noted as? non-blocking|follow-up
        ( to be @changed|created|filed )
        @be known and|but unfixed|unresolved
        ^ the? root? cause @be|:? unknown|unclear|unidentified $
        ^ the? root? cause @be|:? not identified|found|known $
        ^ the? user|we|i|team|owner @have not decided|confirmed|chosen|approved|tested
        ^ have not @done
        ^ untested|unverified on|in|with|against
        done|complete ,|; … … remain|remains|remaining $
        @be partially|partly|half implemented|migrated|ported|wired $|but|and
        @be not set up|configured $
        plans|wants to … … next $
        @stage @value starts|begins next? @weekday
    """,
    faint="""
        still -s|@be|has|have|on|in
        should be @changed
        deferred|postponed|follow-up|follow-ups|todo|planned|remaining|outstanding !until
        out of scope
        tech|technical debt
        dead code
        nothing|nobody|none calls|uses|reads|imports|consumes|exercises|covers
        highest|top priority
        highest-priority
        for|in the? next round|session|phase|batch|pass
        known issue|bug|gap|limitation
        @be|were not done|ported|migrated|built|written|documented|tested|addressed|fixed
    """,
)
IN_FLIGHT = Signal(
    "in-flight",
    "describes work in flight",
    "PR 41 is waiting for review.",
    sure="""
        @be|^|(|:|—|,|; still|now? awaiting … @verdict
        @be|^|(|:|—|,|; still|now? waiting for|on … @verdict
        @be|(|—|,|; still? pending @verdict
        @be|(|:|— still|now? in progress|flight|development $|on|for|in|and|but|as
        pr|prs|mr|patch|@value @be|:|— still|now? in review
        @be|(|:|— still|now? underway|wip|unmerged $|on|for|in|and|but
        @be|(|:|— still? on hold
        @be|(|:|— still? under review|development|investigation|construction|discussion
        @be a? work in progress
        @value|<code> @be still|now? open|unmerged|draft $|against|but|on|with
        pr|mr|issue|ticket @value @be? still? open|pending|blocked|ready !and
        we|i @be still|now? working|migrating|investigating|rewriting|waiting|refactoring|moving|porting|evaluating
        @be being migrated|rewritten|refactored|investigated|reworked|phased|ported|developed|redesigned|worked
        @count uncommitted|unpushed|unmerged
        @be @count commits ahead|behind
        ^ waiting|blocked on !<code>|a|an … to
        sprint|phase|milestone @value @be active|current|ongoing
        @be|still blocked on … @verdict|@item
        @be not committed|pushed|merged|deployed|released yet
        ^ under investigation|review|discussion $
        ^ working on … <code>|<id> branch
        ^ changes|work|fix @be uncommitted|unpushed $
        committed locally ,|but not pushed
        @count tests|specs @be failing on main|master|develop
    """,
    doubtful="""
        @be|^|(|—|, awaiting !<code>|state|status|:
        @be|(|—|,|; pending !<code>|state|status|:|,|or|and|total
        @be blocked on
        )|complete|code-complete|done|approved|ready pending !<code>|state|status|:|,|or|and
        blocked by|on <ref>|<id>|@item
        ci|release|merge|deploy @be? blocked $|by|on
        @be|still|remain|remains uncommitted|unpushed
        @be working|preparing on|for
        ^ waiting|blocked on
        ^|@be|, ready for|to review|merge|implementation
        pr|ci|review|merge|approval|verification pending $
        verdict|status : needs|changes revision|work|changes|requested
        :|—|( in-progress|ongoing|paused $
        ci|build|suite|pipeline|main @be red|failing|broken
        @be failing|broken on|since
        ^|:|@be|<n> pre-existing|preexisting … failures|errors|warnings
        lives|sits|work|@be only? on branch <code>|<id>
        waiting on|for … @verdict|@item
        <id>|<ref> open|pending $
        ^ active|ongoing work|effort|project|initiative
        ^ ready for qa|testing|release|deploy $
        ^ we @be now? in|on @stage @value
        ^ now in|on @stage @value
        @be being deprecated|retired|evaluated
        ^ decision @be? pending
        deployed|live|released to|on|in staging|dev only
    """,
    faint="""
        uncommitted|unmerged|unpushed|ongoing|underway
        in progress|flight
        ^ branch :
        pre-existing|preexisting
    """,
)
STATUS_LABEL = Signal(
    "status-label",
    "marks open work, which will be done or dropped",
    "TODO: move the cron job to the worker.",
    sure="""
        ^|(|—|; todo|fixme|wip|tbd :
        ^ missing|outstanding|blocker|blockers|next|unresolved : !$
        ^ remaining|outstanding|pending|open|unfinished work|items|tasks|issues|questions|bugs|todos|prs : !$
        ^ in progress :
        ^ open item|issue|question|bug|gap|task :
        ^ up next :
        ^ current … focus|task|sprint|blocker|priority|work|milestone|follow-up : !$
        ^ current status|phase|branch|progress : !$
        ^ active branch|task|sprint|work|pr : !$
        ^ status : @unsettled|draft|planning|planned|awaiting|waiting|paused|in-progress|ongoing|deferred|investigating
        ^ status : not started|fixed|implemented
        ^ investigation|decision|fix|action|work needed : !$
        ^ p0|p1|p2|p3 :|— @order
    """,
    doubtful="""
        ^ planned|follow-up|follow-ups|future|gap|gaps|passing|failing|deferred|remaining : !$
        ^ future work|improvement|improvements|enhancement : !$
        ^ known issue|issues|bug|bugs|gap|gaps : !$
        ^ fix|action|work required :
        ^ pending|blocked : !the|a|an|$
        ^ status : -ing|ready|partial|partially|proposed|active
        ^ missing … : !$
        ^ open … @chores|details|points :|(|to
        ^ blocker|blockers for … :
        ^ major|moderate|minor|medium|low|nit :|— … … @lack
        ^ critical|major|moderate|minor bug|bugs|gap|gaps :
        ^ top|next pick|picks|fix|fixes|priority|actions|opportunity :
        ^ quick wins :|(
        ^ refinement|action|follow-up items :
        ^ critical|high :|— … … missing|lacks|lack|orphaned|hardcoded|broken
        status : @unsettled|blocking|in-progress|awaiting|waiting
    """,
    faint="""
        ^ @severity|status|progress|recommendation|suggestion|proposal :
        effort :
    """,
)
TEST_GAP = Signal(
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
        ^|:|— no … tests|coverage $|for|exist|exists
        @be|also|(|, untested
        ^|:|— missing … tests
        @be not covered by … test|tests
        with|@have zero … tests|coverage $
        no unit|integration? test|tests … exercises|exercise|covers|cover
    """,
    faint="untested|uncovered",
)
SHORTFALL = Signal(
    "shortfall",
    "names a shortfall, and goes false when that is mended",
    "The export flag is parsed but never used.",
    doubtful="""
        <code>|<id> —|: missing !@be|or|and|,|-s
        !cause|problem|reason|symptom|mistake|trap : missing <code>
        but … never used|called|imported|applied|read|wired
        @be unused $|and|in
    """,
    faint="""
        ^|:|—|; no|zero|missing|lacks|only !longer
        @have|but|with no
        @have zero
        @be|,|also|<code>|<id> missing
        lacks|lack|lacking|hardcoded|unused|orphaned|outdated
        but not|never|only
        but … never
        does not
        do not exist|match|handle|support|have
        no … exists|exist
    """,
)
