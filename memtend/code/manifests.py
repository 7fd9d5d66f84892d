"""Reads the commands that a project offers out of its build files."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple


class Offer(NamedTuple):
    """What one build file offers."""

    commands: Mapping[str, str]
    """Each name, with what it runs."""
    package: str = ""
    programs: tuple[str, ...] = ()
    """Dependencies, whose programs yarn, pnpm and bun run by name."""


class Runner(NamedTuple):
    noun: str
    files: re.Pattern[str]
    read: Callable[[str], Offer]


def _table(value: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _commands(*tables: Mapping[str, Any]) -> dict[str, str]:
    return {str(name): str(body) for table in tables for name, body in table.items()}


def _package_json(text: str) -> Offer:
    manifest = _table(json.loads(text))
    needed = (name for key in ("dependencies", "devDependencies") for name in _table(manifest, key))
    programs = tuple(name.rpartition("/")[2] for name in needed)
    return Offer(_commands(_table(manifest, "scripts")), str(manifest.get("name", "")), programs)


_BODY = r"(?P<body>.*(?:\n[ \t].*)*)"


def _makefile(text: str) -> Offer:
    rules = re.finditer(rf"(?m)^(?P<names>[\w%$][^:=#\n]*)::?(?![:=]){_BODY}", text)
    # A target that is spelt with a variable may be anything, as may one with a `%`.
    targets = ((re.sub(r"\$[({][^)}]*[)}]", "%", rule["names"]).split(), rule["body"]) for rule in rules)
    return Offer({name: body for names, body in targets for name in names if name != "%"})


def _justfile(text: str) -> Offer:
    recipes = re.finditer(rf"(?m)^(?:alias +(?P<alias>[\w-]+) *:=|@?(?P<name>[\w-]+)(?: [^:\n]*)?:(?!=)){_BODY}", text)
    return Offer({recipe["name"] or recipe["alias"]: recipe["body"] for recipe in recipes})


def _taskfile(text: str) -> Offer:
    import yaml

    try:
        tasks = _table(yaml.load(text, yaml.BaseLoader), "tasks")
    except yaml.YAMLError as error:
        raise ValueError(error) from error
    # Only plain text is compared: an alias may stand for a structure of any size.
    steps = {name: _table(task).get("cmds", task) for name, task in tasks.items()}
    plain = {
        name: [s for s in step if isinstance(s, str)] if isinstance(step, list) else name
        for name, step in steps.items()
    }
    aliases = (alias for task in tasks.values() for alias in _table(task).get("aliases", ()) if isinstance(alias, str))
    return Offer(_commands(plain, {alias: alias for alias in aliases}))


def _python_project(text: str) -> Offer:
    """`name = package.module:function` is how pyproject.toml, setup.cfg and setup.py all spell a console script."""
    scripts = re.finditer(r"""(?m)(?:^|["'])[ \t]*([\w.-]+)["']?[ \t]*=[ \t]*["']?([\w.]+:[\w.]+)(?=["'\s])""", text)
    return Offer({script[1]: script[2] for script in scripts if script[1] != "build-backend"})


def _named(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:^|/)(?:{pattern})$")


RUNNERS = {
    "npm": Runner("script", _named(r"package\.json"), _package_json),
    "make": Runner("target", _named(r"(?:GNUm|M|m)akefile(?:\.\w+)?|[^/]+\.ma?ke?"), _makefile),
    "just": Runner("recipe", _named(r"\.?[Jj]ustfile|[^/]+\.just"), _justfile),
    "task": Runner("task", _named(r"[Tt]askfile(?:\.[\w-]+)?\.ya?ml|\.?task(?:file)?s/[^/]+\.ya?ml"), _taskfile),
    "python": Runner("console script", _named(r"pyproject\.toml|setup\.cfg|setup\.py"), _python_project),
}


@lru_cache(maxsize=64)
def offer_of(runner: str, text: str) -> Offer | None:
    """None if the file is broken."""
    try:
        return RUNNERS[runner].read(text)
    except (ValueError, RecursionError):
        return None
