"""How English speaks of a date as still to come. The notation is explained in `phrases.py`."""

from __future__ import annotations

from memtend.checks.dated_facts.languages.english import CLASSES as _GENERAL
from memtend.checks.dated_facts.languages.english import IMPERATIVES, words

PLANS = {
    "future-tense": """
        will|shall … @at|@limit|@bound <day>
        will @happen <day>
        going|set|expected|scheduled|planned|slated|supposed|meant|about|likely|track to … @at|@limit|@bound <day>
        @have|@be committed|agreed|promised to … @at|@limit|before <day>
        can|may be? @happen|@undone … after|on|from|in <day>
        safe|ok|okay|fine|free to @chore … after|on|from|once <day>
        once|when|after <day> has|passes|arrives|comes
        @be due to @happen|@chore … @at|@limit <day>
        to be -ed|@happen|done|gone|ready|live … @at|@limit|@bound <day>
        @be to be … @at|@limit|@bound <day>
        ^|:|,|; @at|@bound|until|by on|from|in? <day> ,? … will|shall
        ^|:|,|; @at|@bound|until|by <day> ,? … plan|intend|going|due|scheduled to
        <day> @event|@label … will
    """,
    "intention": """
        plan|plans|planning|aim|aims|aiming|intend|intends|hope|hopes|hoping|expect|expects to … @at|@limit|before <day>
        plan|goal|aim is|: … @at|@limit|before <day>
        targeting|targets|target|aiming for? <day>
        targeting|aiming … @at|for|by <day>
        must|should|need|needs|want|wants|please … @limit|before|than <day>
        have|has to … @limit|before <day>
        should @happen … @at <day>
        @be -ing … on|by <day>
        we|i @be -ing … in <day>
        remember|forget|need|needs|have|has|want|wants to @chore … @at|@limit|before|after <day>
        @have|have until|till <day>
        todo|reminder|action : … @at|@limit|before|after <day>
    """,
    "schedule": """
        scheduled|planned|slated|set|booked|targeted|pencilled|penciled|expected|rescheduled in? for <day>
        @be scheduled|planned|expected|booked @at|by? <day>
        scheduled|planned|expected|targeted by|in|around? <day>
        scheduled|planned|slated|marked|queued|earmarked for … @at <day>
        @be|has moved|pushed|slipped|extended back|out? to|until <day>
        postponed|deferred|rescheduled|delayed to|until <day>
        due out|back? @at|at|@limit|before? <day>
        due|up for … @at|by <day>
        deadline|eta|cutoff of|on|by? <day>
        upcoming|next … @event @at|(? <day>
        upcoming … @at? <day>
        ^ upcoming : … ,|(|— <day>
        coming|launching|shipping|expiring @at? <day>
        ^|:|,|; starting|beginning|effective on|from|in? <day> ,? … @be going|switching|moving
    """,
    "timetable": """
        @timetable @particle? @at|@limit|after? <day>
        @timetable … on <day>
        @timetable @particle … @at|from|at <day>
        @timetable at|of <day>
        get|gets|@be being? @undone @particle? @at|after <day>
        @be over|up|out|back|live|ready|off|away @at|after <day>
        !to|@article @plural @particle? on|in <day>
        take|go|come|run @particle @at|@limit <day>
        ^|:|,|; on <day> ,? … @timetable !of|@be|were|was
    """,
    "label": """
        @label … :|is|are|=|— <day>
        @event is|are on|in <day>
        @event is <day>
        last|final|first day is|:|will be? <day>
        ^ … @milestone :|— <day>
        next … @event|@label … on|in <day>
        launch|release|cutover|go-live|end|ship|delivery|renewal|sunset|removal|start date … :|is|— <day>
        ^ <day> is … @label|@event
    """,
    "time-limit": """
        @be|stay|stays|remain|remains|last|lasts|valid|good … until|till|through|thru <day>
        ^|:|,|;|—|( @order|no|only|not … until|till|before <day>
        ^|:|,|;|—|( keep|leave|hold|freeze|pause|avoid … through|thru <day>
        ^|:|,|;|—|( @state|away|off|out … until|till <day>
        ^|:|,|;|—|( @chore|@order|expect … by <day>
        ^|:|;|— no … between|during <day>
        must|should|need|needs|has|have … prior|ahead to? <day>
        ^ shipping|launching|releasing|moving|migrating|leaving|starting … on|in <day>
        @timetable at <n>|zero : … on <day>
        ^|:|,|;|—|( do not … until|till|before|after <day>
        until|till after <day>
        @be|can … by <day>
        ^|:|,|;|—|( @chore … on|in|after|before <day>
        ^|:|;|— until|till <day> ,|:? @order|we|all|no|only
        ^|:|;|— until|till <day> ,? … @be|must|should
    """,
}

STATES = words("frozen paused blocked disabled pinned locked closed suspended")
"""With no verb before them, these say how things stand: "Frozen until 1 March"."""

CLASSES = _GENERAL | {
    "at": words("on in around starting beginning effective during between"),
    "limit": words("by until till through thru"),
    "bound": words("before after from than"),
    "state": STATES,
    "happen": words("ship land launch end start begin expire close open happen arrive resume be go finish"),
    "particle": words("out up live effect place due back down off over ga eol end-of-life"),
    # The simple present of a timetable: "the contract ends on …".
    "timetable": words(
        """expires renews auto-renews ends closes opens starts begins ships launches lands lapses retires sunsets
        resumes happens goes runs lasts takes moves leaves returns arrives stops switches rolls reaches kicks freezes
        lifts joins finishes terminates shuts becomes falls comes drops turns rotates concludes completes reopens
        restarts resets increases rises hits enters migrates transitions presents meets visits flies"""
    ),
    "plural": words("expire renew lapse ship launch end begin start resume reopen arrive leave return move switch"),
    "undone": words(
        """removed deleted dropped retired decommissioned sunset shut switched turned disabled revoked rotated purged
        archived cancelled canceled discontinued lifted reverted unpinned released replaced"""
    ),
    "milestone": words("freeze cutover go-live sunset"),
    "event": words(
        """launch release freeze cutover migration rollout demo meeting review audit deploy deployment upgrade window
        renewal expiry sunset shutdown removal kickoff workshop hackathon webinar offsite conference talk interview
        exam trip rotation go-live deadline maintenance"""
    ),
    "label": words(
        """deadline deadlines due eta target next upcoming planned scheduled expires expiry expiration renews renewal
        go-live revisit recheck"""
    ),
    # Carried out once, so a date with one of these is a plan.
    "chore": words(
        """remove delete drop finish submit migrate upgrade ship send rotate renew replace cancel revert re-enable
        enable disable decommission retire switch remind follow ping deliver complete pay prepare turn unpin lift
        revisit recheck re-check reassess re-evaluate reevaluate check"""
    ),
}

FILLERS = words(
    """the end of start beginning early late mid middle week weekend about roughly approximately least latest eod
    monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat sun"""
)
"""May stand between a date and its preposition: "by the end of June"."""
PERIOD_LINKS = words("to and until through - –")
CONJUNCTIONS = words("because so but which that when since if as unless like e.g")
"""A verb does not reach a date across one of these."""
DATA = words(
    """rows records data dates orders entries events logs files accounts invoices timestamps commits builds versions
    releases backups snapshots messages values anything everything history transactions images tokens table tables
    series dataset metrics archive coverage"""
)
DATA_BOUNDS = words("before after from through between starts begins start begin ends goes")
"""After a word of `DATA`, the date picks out things by their age: "orders before 2024 have no tax id"."""
PARTICIPLE_SIGNS = words(
    "only still be is are being stay stays remain remains get gets the a an all any our its have has"
)
"""After one of these, a word in -ed sets no tense: "will be removed", "the signed build"."""
PLANNED = words(
    "scheduled rescheduled planned slated booked targeted pencilled penciled expected postponed deferred delayed"
)
BYGONE = words("was were had did originally initially previously formerly last previous original missed met")
"""Shortly before a plan's words, they make it a plan of the past."""
TEST_DATA = words("seed fixture fixtures fixture's mocked fake dummy")
"""Before a date, one of these makes it a value in a test."""
PRESENT = words("is are am has have will shall must should do does can need needs")
"""Finite verbs that rule out a past main clause."""

TIME_PREPOSITIONS = words("on in by until till over around starting beginning")
SAME_IN_THE_PAST = words("set put cut hit read split reset shut")
DETERMINERS = words("the a an this that our its their my each every of for in on from with")
FINITE = (
    (PRESENT - {"has", "have"})
    | (IMPERATIVES & CLASSES["chore"])
    | CLASSES["timetable"]
    | CLASSES["plural"]
    | words("get gets plan plans expect expects want wants stop go come take happen finish run open close apply bump")
)
"""Verbs in the present, unless a determiner stands before them."""
PAST_EVENTS = words(
    """incident outage failure bug crash regression meeting review retro retrospective postmortem session call
    conversation discussion decision feedback correction request audit commit pr run test report note notes thread
    investigation experiment change fix user"""
)
"""Before "on", these name where a fact came from: "the outage on 1 March"."""
