"""Reads and validates `.memtend.toml` or `[tool.memtend]`."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

from memtend import checks
from memtend.errors import MemtendError, UnreadableError
from memtend.git.trees import Tree, follow
from memtend.notes.source import decode
from memtend.stores import layouts
from memtend.stores.settings import Patterns, RuleSetting, Settings
from memtend.stores.sites import named_site
from memtend.stores.store import Site
from memtend.text.globs import matches_as_in_gitignore
from memtend.text.paths import leaves_the_repo, resolved

CONFIG = ".memtend.toml"
SECRETS_BASELINE = ".secrets.baseline"
VERSION = 1

_LIMITS = ("index_lines", "index_bytes", "topic_bytes")
_RULE = {"enabled": bool, "blocks": bool, "severity": ("error", "warning", "info")}
# A dict is a table, a list is an array of its one item, a tuple lists the choices. "*" is any key.
_SCHEMA = {
    "version": int,
    "include": [str],
    "exclude": [str],
    "stale_after_days": int,
    "open_work_days": int,
    "limits": dict.fromkeys(_LIMITS, int),
    "stores": [{"root": str, "layout": tuple(name for name in layouts.BY_NAME if name != "instructions")}],
    "rules": {"*": _RULE},
    "paths": [{"match": [str], "rules": {"*": _RULE}}],
    "credentials": {"patterns": {"*": str}},
}
_TYPE_NAMES = {int: "a whole number, 0 or more", str: "a string", bool: "true or false"}


class BadValueError(Exception):
    """A value of a config is wrong. The caller adds the file's name to the message."""


def read_settings(*trees: Tree) -> Settings:
    """Returns the settings of the first tree that has a config, or the defaults if none has."""
    name, table = next(filter(None, map(config_in, trees)), (CONFIG, {}))
    secrets_baseline = next(filter(None, (read_file(tree, SECRETS_BASELINE) for tree in trees)), b"")
    try:
        if isinstance(table, dict) and isinstance(version := table.get("version"), int) and version > VERSION:
            raise BadValueError(f"version {version} is newer than this memtend reads; upgrade memtend")
        if name == CONFIG and "tool" in table:
            raise BadValueError("`[tool.memtend]` is for pyproject.toml; here, leave that prefix out")
        validate(table, _SCHEMA, "")
        return _settings_from(table, secrets_baseline)
    except BadValueError as error:
        raise MemtendError(f"{name}: {error}") from None


def read_file(tree: Tree, name: str) -> bytes | None:
    """Returns one of memtend's own files as UTF-8 with `\\n` line ends, or None if the tree lacks it."""
    if name not in tree.paths:
        return None
    try:
        return decode(tree.read(follow(tree, name) or name)).text.encode()
    except UnreadableError as error:
        raise MemtendError(f"{name}: {error}") from None


def config_in(tree: Tree) -> tuple[str, Any] | None:
    """Returns the name of the tree's config and its table, not yet validated, or None if there is no config."""
    if (data := read_file(tree, CONFIG)) is not None:
        return CONFIG, read_toml(CONFIG, data)
    try:
        data = read_file(tree, "pyproject.toml") or b""
    except MemtendError:
        return None  # No Python tool can read it either, so nobody keeps a config there.
    if re.search(rb"(?m)^\s*\[{0,2}\s*(?:tool\.)?memtend\b", data):
        table = read_toml("pyproject.toml", data).get("tool", {}).get("memtend")
        return None if table is None else ("pyproject.toml [tool.memtend]", table)
    return None


def read_toml(name: str, data: bytes) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(data.decode())
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise MemtendError(f"{name}: it is not valid TOML: {error}") from None


def validate(value: Any, schema: Any, where: str) -> None:
    """Raises `BadValueError` unless the value fits the schema. `where` is its dotted key, for the message."""
    if isinstance(schema, dict):
        if not isinstance(value, dict):
            raise BadValueError(f"`{where or 'memtend'}` must be a table")
        for key, inner in value.items():
            if key not in schema and "*" not in schema:
                _raise_unknown("key", key, schema, where)
            validate(inner, schema.get(key, schema.get("*")), f"{where}.{key}".lstrip("."))
    elif isinstance(schema, list):
        if not isinstance(value, list):
            raise BadValueError(f"`{where}` must be an array")
        for inner in value:
            validate(inner, schema[0], where)
    elif isinstance(schema, tuple):
        if value not in schema:
            raise BadValueError(f"`{where}` must be one of: {', '.join(schema)}")
    elif type(value) is not schema or (schema is int and value < 0):
        raise BadValueError(f"`{where}` must be {_TYPE_NAMES[schema]}")


def _raise_unknown(what: str, name: str, known: Iterable[str], where: str) -> NoReturn:
    raise BadValueError(f"unknown {what} `{name}`{f' in `{where}`' if where else ''}; {suggestion(name, known)}")


def suggestion(name: str, known: Iterable[str]) -> str:
    """Returns the end of a message about an unknown name: the nearest known one, or else all of them."""
    from difflib import get_close_matches

    names = sorted(known)
    nearest = get_close_matches(name, names, n=1, cutoff=0.5)
    return f"did you mean `{nearest[0]}`?" if nearest else f"choose from: {', '.join(names)}"


def _settings_from(table: Mapping[str, Any], secrets_baseline: bytes) -> Settings:
    overrides = {key: value or None for key, value in table.get("limits", {}).items()}
    if "index_bytes" in overrides:
        overrides["index_unit"] = "bytes"
    if "stale_after_days" in table:
        overrides["stale_after_days"] = table["stale_after_days"]
    return Settings(
        stores=tuple(map(_site_from, table.get("stores", ()))),
        include=_valid_globs(table.get("include", ()), "include"),
        exclude=_valid_globs(table.get("exclude", ()), "exclude"),
        layout_overrides=overrides,
        open_work_days=table.get("open_work_days", Settings.open_work_days),
        rules=_rule_settings(table.get("rules", {})),
        rules_by_path=tuple(
            (_valid_globs(_required(entry, "match", "paths"), "paths.match"), _rule_settings(entry.get("rules", {})))
            for entry in table.get("paths", ())
        ),
        credential_patterns=tuple(map(_valid_regex, table.get("credentials", {}).get("patterns", {}).items())),
        secrets_baseline=secrets_baseline,
    )


def _required(table: Mapping[str, Any], key: str, where: str) -> Any:
    if key not in table:
        raise BadValueError(f"each `[[{where}]]` needs `{key}`")
    return table[key]


def _site_from(table: Mapping[str, Any]) -> Site:
    root = resolved("", _required(table, "root", "stores").replace("\\", "/"))
    if leaves_the_repo(root):
        raise BadValueError(f"the store `{root}` is outside the repo")
    return named_site(root, layouts.BY_NAME[table.get("layout", "generic")])


def _valid_globs(lines: Iterable[str], where: str) -> Patterns:
    patterns = tuple(lines)
    try:
        matches_as_in_gitignore("", patterns)
    except ValueError as error:
        raise BadValueError(f"`{where}`: {error}") from None
    return patterns


def _rule_settings(table: Mapping[str, Any]) -> dict[str, RuleSetting]:
    for name in table:
        if name not in checks.all_rules() and (check := name.removeprefix("memory-")) in checks.NAMES:
            its = ", ".join(rule.id for rule in checks.all_rules().values() if rule.check == check)
            raise BadValueError(f"`{name}` in `rules` is a check; name its rules one by one: {its}")
        if name not in checks.all_rules():
            _raise_unknown("rule", name, checks.all_rules(), "rules")
    return {name: RuleSetting(**choices) for name, choices in table.items()}


def _valid_regex(named: tuple[str, str]) -> tuple[str, str]:
    name, expression = named
    try:
        if re.compile(expression).search(""):
            raise BadValueError(f"`credentials.patterns.{name}` matches empty text, and so every line")
    except re.error as error:
        raise BadValueError(f"`credentials.patterns.{name}` is no regular expression: {error.msg}") from None
    return named
