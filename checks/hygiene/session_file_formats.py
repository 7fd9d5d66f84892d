"""What each tool demands of the JSON that it resumes from."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from memtend.text.paths import resolved

UNKNOWN_FIELD = "is no field of this version"


class Snapshot(NamedTuple):
    text: str
    data: Any
    exists: Callable[[str], bool]
    """Whether there is such a file, from the store's root."""


class Breach(NamedTuple):
    field: str
    """Its path, as in `sys.ph`. Empty for the file as a whole."""
    problem: str


Test = Callable[[str, Any], Iterator[Breach]]


def _must(holds: Callable[[Any], object], what: str) -> Test:
    return lambda field, value: iter(() if holds(value) else [Breach(field, f"must be {what}")])


def _one_of(choices: str) -> Test:
    return _must(lambda value: value in choices.split(), f"one of: {', '.join(choices.split())}")


def _like(pattern: str, what: str) -> Test:
    return _must(lambda value: isinstance(value, str) and re.fullmatch(pattern, value, re.DOTALL), what)


def _strings(most: int, longest: int, each: Test | None = None) -> Test:
    def test(field: str, value: Any) -> Iterator[Breach]:
        if not isinstance(value, list) or len(value) > most:
            yield Breach(field, f"must be a list of at most {most} strings")
            return
        for number, item in enumerate(value):
            if not isinstance(item, str) or not item.strip():
                yield Breach(f"{field}[{number}]", "must be a string that is not blank")
            elif len(json.dumps(item, ensure_ascii=False)) - 2 > longest:
                yield Breach(f"{field}[{number}]", f"must be at most {longest} characters, escapes included")
            elif each:
                yield from each(f"{field}[{number}]", item)

    return test


def _object(required: Mapping[str, Test], optional: Mapping[str, Test]) -> Test:
    def test(field: str, value: Any) -> Iterator[Breach]:
        if not isinstance(value, dict):
            yield Breach(field, "must be an object")
            return
        prefix = f"{field}." if field else ""
        yield from (Breach(prefix + key, "is missing") for key in required if key not in value)
        for key, inner in list(value.items())[:50]:
            known = required.get(key) or optional.get(key)
            yield from known(prefix + key, inner) if known else [Breach(prefix + key, UNKNOWN_FIELD)]

    return test


def _conductor_session(snapshot: Snapshot) -> Iterator[Breach]:
    text, data = snapshot.text.removesuffix("\n"), snapshot.data
    if "\n" in text.strip():
        yield Breach("", "it must be a single line of JSON, so keep formatters away from it")
    if "\ufffd" in text:
        yield Breach("", "it holds U+FFFD, the mark of a damaged encoding")
    version = data.get("v") if isinstance(data, dict) else None
    if isinstance(version, bool) or version not in (1, 2, 3):
        yield Breach("v", "must be 1, 2 or 3")
        return
    if version == 1 and len(text) > 4096:
        yield Breach("", "it is longer than the 4,096 characters that version 1 allows")
    may_write = isinstance(data.get("sys"), dict) and data["sys"].get("tk") == "RW"
    yield from _conductor_schema(version, may_write)("", data)


def _conductor_schema(version: int, may_write: bool) -> Test:
    system = {
        "ph": _one_of("spec plan impl rev"),
        "c": _like(r"[0-9a-f]{7,64}", "a commit id of 7 to 64 lower-case hex digits"),
        "s": _like(r"[A-Za-z0-9._-]+", "made of letters, digits, `.`, `_` and `-`"),
    }
    changed_file = _like(r"[^\\]+:[CMD]", "a path with forward slashes, followed by `:C`, `:M` or `:D`")
    work = {"n": _strings(3, 200), "f": _strings(20, 300, changed_file)}
    scope: dict[str, Test] = {}
    payload: dict[str, Test] = {}
    if version == 3:
        system |= {"role": _one_of("spec plan code audit qa"), "tk": _one_of("R RW X")}
        scope["scope"] = _strings(20, 300)
        work["gate"] = _one_of("boundary_routed define_approved build_executed verify_pass ship_released")
        work |= scope if may_write else {}
        payload["p"] = _must(lambda value: isinstance(value, dict), "an object")
    parts = {
        "v": _must(bool, "set"),
        "sys": _object(system, {}),
        "ops": _object(work, scope),
        "mem": _object({"d": _strings(10, 300), "x": _strings(5, 200)}, payload),
    }
    return _object(parts, {"pr": _must(lambda value: isinstance(value, str), "a string")} if version > 1 else {})


def _systemx_focus(snapshot: Snapshot) -> Iterator[Breach]:
    if not isinstance(snapshot.data, dict):
        yield Breach("", "it must be a JSON object")
    elif not isinstance(checkpoint := snapshot.data.get("checkpoint", ""), str):
        yield Breach("checkpoint", "must be a string")
    elif checkpoint and not resolved("", checkpoint).startswith("MEMORY/sessions/"):
        yield Breach("checkpoint", "must be empty, or name a file in MEMORY/sessions/")
    elif checkpoint and not snapshot.exists(resolved("", checkpoint)):
        yield Breach("checkpoint", "names a session file that does not exist, or that git does not have")


def _systemx_tasks(snapshot: Snapshot) -> Iterator[Breach]:
    if not isinstance(snapshot.data, dict) or not isinstance(snapshot.data.get("tasks"), list):
        yield Breach("tasks", "must be a list")


FORMATS: Mapping[str, Callable[[Snapshot], Iterator[Breach]]] = {
    "conductor-session": _conductor_session,
    "systemx-focus": _systemx_focus,
    "systemx-tasks": _systemx_tasks,
}
