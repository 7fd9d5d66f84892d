"""Finds what notes cite and the code has lost. It asks today's tree first, and history only about what fails."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from itertools import chain
from typing import NamedTuple

from memtend.checks.code_drift.claims import Claim, Ending, Evidence, Successor
from memtend.checks.code_drift.commands import Library
from memtend.checks.code_drift.historical_mentions import (
    Mention,
    may_look_back,
    mentions_put_as_true,
    names_the_successor,
    places_put_as_there,
)
from memtend.checks.code_drift.kinds import claims_of
from memtend.checks.code_drift.paths import CompleteList, Path
from memtend.checks.code_drift.reading import Page, Setting, Span
from memtend.checks.code_drift.tracing import Tracer
from memtend.checks.code_drift.verdicts import Drift, Memo, Verdicts, claims_by_trigger
from memtend.checks.context import Change, Context
from memtend.checks.rule import excerpt
from memtend.code.files import Code
from memtend.code.history import ChangeHistory
from memtend.code.views import Past, View, view_of
from memtend.notes.document import Document, is_markdown
from memtend.notes.source import Edit
from memtend.text.paths import is_within, name_of

_FEWEST_LETTERS = 8
_MOST_UNREAD_NAMED = 3
_PLAIN_RUN = (
    r"[A-Za-z][a-z]{0,13}(?:[A-Z][a-z]{2,13})*|[A-Z]{2,12}|\d{1,5}0*|[a-z]{0,8}\d{1,4}[a-z]{0,2}|0x[\dA-Fa-f]{1,4}"
)


class Said(NamedTuple):
    """Holds one claim as one note makes it."""

    page: Page
    number: int
    claim: Claim
    places: Sequence[Span]

    @property
    def path(self) -> str:
        return self.page.note.path

    @property
    def words(self) -> str:
        """Returns the note's words for the claim. A short one may stand elsewhere too, so its neighbours are added."""
        text, (start, end) = self.page.note.text, self.places[0]
        if end - start >= _FEWEST_LETTERS:
            return text[start:end]
        before, after = text[max(0, start - _FEWEST_LETTERS) : start], text[end : end + _FEWEST_LETTERS]
        return before.rpartition("\n")[2] + text[start:end] + after.partition("\n")[0]

    def mentions(self) -> dict[Span, Mention]:
        return mentions_put_as_true(self.page, self.claim, self.places)


class Finder:
    def __init__(self, code: Code, context: Context) -> None:
        self._code, self._context, self._today = code, context, view_of(code)
        self._notes = context.own_code if code.is_apart else code
        self._past = Past(code)
        self.unknown: set[str] = set()

    def judge(self, notes: Mapping[Document, Setting], memo: Memo) -> dict[str, Verdicts]:
        """Returns the verdicts of these notes. Of those that the memo has, only the triggered claims are tested."""
        verdicts: dict[str, Verdicts] = {}
        new: list[Said] = []
        again: list[Said] = []
        for note, setting in notes.items():
            if own := memo.notes.get(note.path):
                # A word that only stands somewhere in a changed file can revive a claim, but not alter its report.
                telling = [key for key in own.triggers.keys() & memo.triggers if not key.replace("_", "").isalnum()]
                altered = {n for key in telling for n in own.triggers[key] if _may_alter(key, own.ended.get(n))}
                for each in _said_by(note, setting, own.triggers, memo.triggers):
                    drift = own.ended.get(each.number)
                    is_outdated = each.number in altered or (drift and not drift.commit)
                    (new if is_outdated and own.ended.pop(each.number, None) else again).append(each)
            else:
                own = Verdicts(setting, {key: [*ids] for key, ids in claims_by_trigger(note, setting).items()}, {}, {})
                new += _said_by(note, setting)
            verdicts[note.path] = own
        witnesses = {id(each): verdicts[each.path].witnesses.get(each.number, "") for each in again}
        nearby = self._searching(again, {*memo.changed, *witnesses.values()})
        failing = [e for e in self._failing(again, nearby, verdicts) if e.number not in verdicts[e.path].ended]
        new += [each for each in failing if witnesses[id(each)] or each.claim.may_have_held(self._past, nearby)]
        self._today = self._searching(new)
        self._trace(self._failing(new, self._today, verdicts), verdicts)
        return verdicts

    def ended_by(
        self, change: Change, notes: Mapping[Document, Setting], triggers: set[str], history: ChangeHistory
    ) -> Iterator[Drift]:
        """Yields what a change makes false in any note. No earlier history is read for that."""
        said = (_said_by(note, own, claims_by_trigger(note, own), triggers) for note, own in notes.items())
        touched = [each for each in chain(*said) if each.claim.is_announced]
        for step, parent in zip(history.steps, change.parents, strict=True):
            paths, code = [each.path for each in step.changes], Code(self._code.repo, parent)
            nearby = self._searching(touched, paths)
            failing = [each for each in touched if not each.claim.holds(nearby)]
            before = view_of(code).searching(code.search(_words_of(failing), paths))
            held = [(each, evidence) for each in failing if (evidence := each.claim.evidence(before, set()))]
            self._today = self._searching([each for each, _ in held])
            for each, (path, detail) in held:
                if not each.claim.holds(self._today) and (mentions := each.mentions()):
                    end = Ending(step, path, detail, before.text(path), history)
                    if drift := self._drift(each, mentions, end, is_this_change=True):
                        yield drift._replace(cause=self._nearest_place(each.claim, end))

    def written_by(self, change: Change, notes: Mapping[Document, Setting]) -> Iterator[Drift]:
        """Yields what a change writes that is false already. A fact that it only moves or rewraps is not new."""
        earlier = Code(self._notes.repo, change.parents[0])
        paths = (path for path in (*(note.path for note in notes), *change.removed) if is_markdown(path))
        old = " ".join(" ".join(earlier.text(path).split()) for path in paths)
        # Nearly any word may be a library, and to ask history about each would slow every commit.
        said = (each for note, own in notes.items() for each in _said_by(note, own) if type(each.claim) is not Library)
        new = [
            each
            for each in said
            if each.claim.is_removable and each.claim.is_announced and " ".join(each.words.split()) not in old
        ]
        self._today = self._searching(new)
        verdicts = {note.path: Verdicts(setting, {}, {}, {}) for note, setting in notes.items()}
        failing = self._failing(new, self._today, verdicts)
        self._trace(failing, verdicts, is_new=True)
        yield from (drift for own in verdicts.values() for drift in own.ended.values() if drift)
        for each in failing:
            is_missing = type(each.claim) is Path and each.claim.is_missing_from(self._today)
            if is_missing and each.number not in verdicts[each.path].ended:
                yield from _not_there(each)

    def _searching(self, said: Sequence[Said], paths: Collection[str] | None = None) -> View:
        return self._today.searching(self._code.search(_words_of(said), paths))

    def _failing(self, said: Sequence[Said], view: View, verdicts: Mapping[str, Verdicts]) -> list[Said]:
        tested: dict[Claim, str | None] = {}
        for each in said:
            if each.claim not in tested:
                view.last_read = ""
                tested[each.claim] = view.last_read if each.claim.holds(view) else None
            if (witness := tested[each.claim]) is not None:
                verdicts[each.path].ended.pop(each.number, None)
            if witness and each.claim.words:
                verdicts[each.path].witnesses[each.number] = witness
        return [each for each in said if tested[each.claim] is None]

    def _trace(self, failing: Sequence[Said], verdicts: Mapping[str, Verdicts], *, is_new: bool = False) -> None:
        tracer = Tracer(self._today, self._past, self._notes, is_new)
        failing = [each for each in failing if each.claim.may_have_held(self._past, self._today)]
        ends = tracer.endings([(each.claim, each.path, each.words) for each in failing]) if failing else []
        self.unknown |= tracer.unknown
        self._code.history.learn_renames(end.step for end in ends if end and not self._today.has(end.path))
        never: dict[str, set[int]] = {}
        for each, end in zip(failing, ends, strict=True):
            own, mentions = verdicts[each.path], each.mentions() if end else {}
            if not end or not mentions or (end.is_lagged and any(map(may_look_back, mentions.values()))):
                never.setdefault(each.path, set()).add(each.number)
            elif each.claim.was_never_there or any(is_within(change.path, end.path) for change in end.step.changes):
                own.ended[each.number] = drift = self._drift(each, mentions, end)
                if isinstance(each.claim, CompleteList):  # Its folder is known now, so no other path matters.
                    own.triggers["/"] = [number for number in own.triggers.get("/", ()) if number != each.number]
                for trigger in self._triggers_of_report(each.claim, end, drift):
                    own.triggers[trigger] = sorted({*own.triggers.get(trigger, ()), each.number})
        for path, numbers in never.items():
            for trigger, claims in list(verdicts[path].triggers.items()):
                claims[:] = set(claims) - numbers
                if not claims:
                    del verdicts[path].triggers[trigger]

    def _triggers_of_report(self, claim: Claim, end: Ending, drift: Drift | None) -> Iterator[str]:
        """Yields what can alter the closer look at an ended claim, besides the claim's own triggers."""
        yield from (f"alters {word}" for word in claim.words if len(word) == max(map(len, claim.words)))
        signs = "=/" if not claim.words or (drift and drift.now) else "/"
        yield from (sign + name_of(path) for path in (end.path, drift and drift.now_in) if path for sign in signs)
        if drift and not drift.now and not self._today.has(end.path) and end.path in end.history.renames(end.step):
            yield "/"  # It may come back under a later name.

    def _drift(
        self, said: Said, mentions: Mapping[Span, Mention], end: Ending, *, is_this_change: bool = False
    ) -> Drift | None:
        claim, note = said.claim, said.page.note
        if self._may_be_unread(claim, end) or not (successor := claim.successor(end, self._today)):
            return None
        successor, rule = self._fit_to_show(successor), successor.rule or claim.rule
        if rule != "maybe-drifted" and any(
            names_the_successor(each, claim.text, successor.text) for each in mentions.values()
        ):
            return None
        names = ((place, claim.renamed(said.page, place, end, successor)) for place in mentions if successor.text)
        return Drift(
            rule,
            note.path,
            claim.text,
            list(mentions),
            _lines(note, mentions),
            _message(claim, rule, end, successor, is_this_change),
            end.path,
            end.step.commit,
            successor.text,
            successor.path,
            edits=[Edit(*place, name) for place, name in names if name],
            unless_ignored=successor.unless_ignored,
        )

    def _may_be_unread(self, claim: Claim, end: Ending) -> bool:
        """Code that could not be read has lost nothing."""
        code = self._code
        unread = [*self._today.words.unread] if claim.words and not isinstance(claim, Path) else []
        if end.before and end.path in code.files and code.read(end.path) is None:
            unread.append(end.path)
        self.unknown.update([code.why_unread(path) for path in unread][:_MOST_UNREAD_NAMED])
        return any(code.may_hold(path, end.path) for path in unread)

    def _fit_to_show(self, successor: Successor) -> Successor:
        """Takes out of a successor whatever may be a credential."""
        masked = self._context.masked
        if successor.source:
            from memtend.checks.credentials import screen_for

            is_safe = masked(successor.text) == successor.text and _is_quotable(successor.text)
            if not is_safe or screen_for(self._context.settings)(successor.source):
                return successor._replace(text="another value", source="")
        elif masked(successor.text) != successor.text and successor.text != successor.path:
            return Successor()
        return successor._replace(text=masked(successor.text), path=masked(successor.path))

    def _nearest_place(self, claim: Claim, end: Ending) -> tuple[str, int] | None:
        """Returns where the lost line would stand in the changed file."""
        from difflib import SequenceMatcher

        changed = (each.path for each in end.step.changes if each.path.startswith(end.path))
        first = end.path if end.before else next(changed, end.path)
        path = first if first in self._code.files else end.history.renames(end.step).get(first)
        if not path or not (lost := claim.line_in(end.before, Evidence(end.path, end.detail))):
            return path or first, 1
        old, new = end.before.split("\n"), self._code.text(path).splitlines()
        edits = SequenceMatcher(None, old, new).get_opcodes()
        _, old_start, _, new_start, new_end = next(edit for edit in edits if edit[1] < lost <= edit[2])
        return path, max(1, min(new_start + lost - old_start, max(new_end, new_start + 1), len(new)))


def _may_alter(trigger: str, drift: Drift | None) -> bool:
    """A report about one manifest has that file among its triggers, so a change to another leaves it as it is."""
    return not (trigger.startswith(("any manifest", "needs ")) and drift and drift.now_in == drift.path)


def _said_by(
    note: Document,
    setting: Setting,
    by_trigger: Mapping[str, list[int]] | None = None,
    triggers: Set[str] = frozenset(),
) -> list[Said]:
    """Returns the claims of a note: all of them, or those that `by_trigger` has for any of these triggers."""
    page, claims = Page(note, setting), claims_of(note, setting)
    numbers = {n for key in by_trigger.keys() & triggers for n in by_trigger[key]} if by_trigger else range(len(claims))
    return [Said(page, number, *claims[number]) for number in sorted(numbers)]


def _words_of(said: Sequence[Said]) -> set[str]:
    return {word for each in said for word in each.claim.words}


def _lines(note: Document, places: Collection[Span]) -> tuple[int, ...]:
    return tuple(sorted({note.source.line_at(place.start) for place in places}))


def _not_there(said: Said) -> Iterator[Drift]:
    claim, note = said.claim, said.page.note
    assert isinstance(claim, Path)
    if places := places_put_as_there(said.page, claim, said.places):
        message, paths = f"cites `{excerpt(claim.text, 160)}`, which is not in the repo", (*claim.readings_in_repo,)
        yield Drift("maybe-drifted", note.path, claim.text, places, _lines(note, places), message, unless_ignored=paths)


def _message(claim: Claim, rule: str, end: Ending, successor: Successor, is_this_change: bool) -> str:
    is_path, is_detail, step = rule == "missing-path", rule == "maybe-drifted", end.step
    now = (successor.text if is_path or is_detail else f"`{successor.text}`") + (
        "" if is_path else f" in {successor.path}"
    )
    when = f"in {step.commit[:10]} ({step.day})" if step.commit else "in the work tree"
    source = "" if is_path else f" from {end.path}"
    cited = f"cites {excerpt(claim.text, 160)}" if is_path else f"cites `{excerpt(claim.text)}`"
    if isinstance(claim, CompleteList):
        cited = f"has a list of all that is in {end.path}/"
    if claim.was_never_there:
        story = "no commit has had"
    elif successor.text and is_this_change:
        story = f"this change {'makes' if is_detail else 'renames to'} {now}"
    elif successor.text:
        story = f"{'changed' if is_detail else 'was renamed'} {when} and is now {now}"
    elif not claim.is_removable:
        story = "this change makes out of date" if is_this_change else f"went out of date {when}"
    else:
        story = f"this change removes{source}" if is_this_change else f"was removed{source} {when}"
    return f"{cited}, which {story}" + (f"; {successor.remark}" if successor.remark else "")


def _is_quotable(value: str) -> bool:
    """Words, versions and round numbers are. What looks random may be a secret, whatever its name."""
    runs = re.findall(r"[^\W_]+", value.replace("_", "") if value[0].isdigit() else value)
    return all(re.fullmatch(_PLAIN_RUN, run) for run in runs) and sum(map(str.isdigit, value.rstrip("0_"))) <= 8
