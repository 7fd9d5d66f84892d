"""English word classes. Phrases name the ones in `CLASSES` as `@name`."""

from __future__ import annotations


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_MONTH_NAMES = "january february march april may june july august september october november december".split()
MONTHS = {form: number for number, name in enumerate(_MONTH_NAMES, 1) for form in (name, name[:3])} | {"sept": 9}

FUNCTION_WORDS = words(
    """a an the this that these it its we i you they is are am was were be been has have had do does not no and or but
    of to in on at for with by from as so if when will can all any only there up out"""
)
_FREQUENT = words(
    """test tests file files code still now new need needs use uses run runs fix one before after until more same next
    add set work review commit branch pr version first last left done open just never every way state records"""
)
COMMON = dict.fromkeys(FUNCTION_WORDS, 1_000) | dict.fromkeys(_FREQUENT, 100)
"""Too frequent in notes to look a phrase up by, where it has a rarer word. Any other word counts 1."""

# What a sentence is doing.
CONDITIONS = words(
    """if when whenever unless while until once whether whichever whatever wherever whoever anything everything anyone
    suppose assume assuming imagine means meaning indicates e.g example even regardless"""
)
RELATIVES = words("that which who whose what where how why")
OBLIGATIONS = words("must should shall always never may might could would you")
SAYING = words("say says said saying claim claims claimed reports shows prints displays reads told asked labelled")
PAST_AUXILIARIES = words("was were had did")
IMPERATIVES = words(
    """add always apply ask assert assume avoid be call check choose close commit compare confirm consider copy create
    defer delete disable do document drop enable ensure explain favor favour fetch filter find fix flag follow freeze
    get give grep hold ignore include inspect install keep leave let list look make mark mention merge move never note
    omit open pass pause pick pin please poll postpone prefer push put read record reject remember remove replace
    report require restart retry return reuse review route run save say see send set show skip start state stay stick
    stop switch take tell track treat try update use validate verify wait warn watch write mock wrap implement extract
    resolve rebase"""
)
IRREGULAR_PAST = words(
    """was were had did been began broke broken brought built came caught chose chosen done drew fell found froze gave
    given got grew held kept knew left lost made meant met paid ran rebuilt rewrote rewritten said sat saw seen sent
    shown sold spent stood stuck taken thought threw told took undid went won wrote written"""
)
NOT_PAST = words("need speed feed seed embed exceed proceed succeed red bed shed hundred")
RULE_WORDS = words(
    """must never always should because otherwise lesson rule trap gotcha pitfall beware avoid prefer ensure remember
    cause caused causes whenever unless requires"""
)
"""One of these in an account of work means that it also teaches something."""

CLASSES = {
    "be": words("is are am"),
    "have": words("has have"),
    "article": words("the a an any all each every its their your our my his her of for no only some those these"),
    "count": words("<n> two three four five six seven eight nine ten eleven twelve"),
    "value": words("<n> <version> <id> <ref>"),
    "weekday": words("monday tuesday wednesday thursday friday saturday sunday"),
    "month": words(" ".join(_MONTH_NAMES)) - {"may"},
    "done": words(
        """implemented built merged shipped released deployed migrated ported fixed addressed reviewed tested verified
        decided written documented wired started finished done diagnosed investigated supported pushed published
        landed integrated designed scheduled confirmed established automated adopted covered translated approved
        planned specced scoped finalized finalised exercised rolled hooked tackled triaged filed root-caused
        benchmarked measured refactored attempted tried agreed chosen proven"""
    ),
    "changed": words(
        """added removed fixed implemented migrated replaced updated rewritten refactored merged deleted ported wired
        renamed addressed built written tested documented reviewed revisited retired cleaned decided investigated"""
    ),
    "edited": words(
        """added removed deleted renamed moved migrated upgraded bumped updated refactored rewritten replaced
        completed implemented shipped merged reverted dropped"""
    ),
    "chores": words(
        """work items tasks issues bugs questions findings decisions threads recommendations follow-ups actions steps
        features improvements enhancements changes fixes plans gaps concerns risks cleanup"""
    ),
    "order": IMPERATIVES,
    "severity": words("critical major moderate minor high medium low bug nit"),
    "lack": words("no not zero only missing lacks lack without hardcoded unused orphaned ignores broken"),
    "progress": words("focus status state priority priorities phase sprint milestone goal"),
    "series": words(
        """migration migrations version release tag adr rfc commit revision schema build sprint phase milestone ticket
        issue pr story episode chapter post iteration round task id number baseline"""
    ),
    "stage": words("phase phases step steps stage round task story milestone sprint part wave batch sub-task epic"),
    "tests": words("tests specs suites assertions testcases"),
    "grows": words(
        """tests specs migrations endpoints routes components modules packages files tables pages commands plugins
        skills users customers subscribers stars downloads contributors posts articles entries records rows lines loc
        issues prs todos warnings errors failures bugs commits services agents tools strings"""
    ),
    "item": words("pr prs mr issue issues ticket tickets branch patch bug request story <ref>"),
    "verdict": words(
        """review reviews approval sign-off signoff merge feedback decision confirmation verification reply answer qa
        go-ahead release deploy deployment fix implementation testing validation investigation upstream"""
    ),
    "unsettled": words(
        """open pending outstanding unresolved unfixed unmerged unimplemented untested unverified undecided unfinished
        incomplete broken failing missing todo tbd wip blocked unknown unaddressed stubbed"""
    ),
    "work": words(
        """added removed fixed updated implemented created renamed moved refactored replaced changed deleted migrated
        upgraded bumped rewrote wrote built extracted introduced merged shipped landed switched converted dropped
        cleaned reverted wired ported reworked simplified consolidated completed finished deployed released published
        pushed committed installed configured restored patched corrected improved extended expanded reorganized
        reorganised restructured redesigned rebuilt integrated resolved addressed applied enabled disabled adjusted
        tweaked documented generated regenerated uploaded exported imported synced seeded scaffolded polished trimmed
        reduced increased raised lowered unified standardized hardened optimized eliminated swapped made ran reviewed
        approved explored investigated audited tested re-ran reran checked archived retired rewritten rewired
        reordered redeployed rendered produced retitled repaired relocated reformatted tightened capped pruned purged
        backfilled stripped written performed recreated redid analyzed analysed diagnosed drafted prototyped finalized
        rebased squashed tagged closed opened filed wrapped threaded hooked"""
    ),
}
