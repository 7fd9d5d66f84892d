"""Reads Brigade's `.brigade/memory-care.toml` into the layout of its store."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from memtend.errors import MemtendError
from memtend.gate.config import BadValueError, read_file, read_toml, validate
from memtend.git.trees import Tree, matching
from memtend.stores.layouts import BRIGADE, CONFIDENCE_LEVELS, Layout
from memtend.stores.store import Site
from memtend.stores.workspace import Workspace, files_on_disk
from memtend.text.globs import escaped
from memtend.text.paths import join, resolved

CONFIG = ".brigade/memory-care.toml"
RULE_BY_ISSUE_TYPE = {
    "stale": "stale",
    "expired": "expired",
    "undersourced": "undersourced",
    "contradictory": "contradictory",
    "missing-index-link": "dead-index-link",
    "orphaned-card": "orphan",
    "oversized-card": "oversize",
    "missing-frontmatter": "missing-frontmatter",
    "missing-reviewed": "missing-reviewed",
    "missing-freshness": "missing-freshness",
    # This is about receipts that only one machine has, so the gate has no such rule. The refresh tells Brigade.
    "missing-evidence-ref": "missing-evidence-ref",
}
_SCHEMA = {
    "card_roots": [str],
    "index_paths": [str],
    "include_paths": [str],
    "exclude_paths": [str],
    "output_path": str,
    "stale_after_days": int,
    "expiry_warning_days": int,
    "max_card_bytes": int,
    "minimum_confidence": CONFIDENCE_LEVELS,
    "require_evidence": bool,
    "enabled_checks": [tuple(RULE_BY_ISSUE_TYPE)],
}
_LAYOUT_FIELDS = {
    "stale_after_days": "stale_after_days",
    "expiry_warning_days": "expiry_warning_days",
    "max_card_bytes": "topic_bytes",
    "minimum_confidence": "minimum_confidence",
    "require_evidence": "requires_evidence",
}


def with_brigade_config(workspace: Workspace, tree: Tree, sites: Iterable[Site]) -> Iterator[Site]:
    """Yields the sites, with Brigade's config applied to Brigade's. A config at the root may also reveal a new site."""
    by_root = {site.root: site for site in sites}
    for root in {"", *by_root}:
        site = by_root.get(root)
        is_brigade = site is not None and site.layout.name == BRIGADE.name
        layout = _read_layout(workspace, tree, join(root, CONFIG)) if is_brigade or not root else None
        if layout and (is_brigade or matching(tree, root, layout.topics)):
            yield Site(root, layout, root)
        elif site:
            yield site


def _read_layout(workspace: Workspace, tree: Tree, name: str) -> Layout | None:
    """Returns Brigade's layout as the named config changes it, or None if there is no such file."""
    if name not in tree.paths:  # Brigade has git ignore its config.
        tree = files_on_disk(workspace.root, name)
    if (data := read_file(tree, name)) is None:
        return None
    # Brigade itself skips keys that it does not know, and a newer Brigade may add some.
    table = {key: value for key, value in read_toml(name, data).items() if key in _SCHEMA}
    try:
        validate(table, _SCHEMA, "")
        return _layout_from(table)
    except BadValueError as error:
        raise MemtendError(f"{name}: {error}") from None


def _layout_from(table: Mapping[str, Any]) -> Layout:
    roots = _valid_paths(table, "card_roots", [BRIGADE.topic_folder])
    indexes = _valid_paths(table, "index_paths", [])
    cards = roots
    if included := _valid_paths(table, "include_paths", []):
        pairs = [(f"{root}/".lstrip("/"), f"{path}/".lstrip("/")) for root in roots for path in included]
        cards = [max(pair, key=len).rstrip("/") for pair in pairs if max(pair, key=len).startswith(min(pair, key=len))]
    enabled = table.get("enabled_checks", RULE_BY_ISSUE_TYPE)
    return BRIGADE._replace(
        topic_folder=next(iter(roots), BRIGADE.topic_folder),
        topics=_globs(cards),
        not_topics=_globs(_valid_paths(table, "exclude_paths", [])) if "exclude_paths" in table else BRIGADE.not_topics,
        members=(*BRIGADE.members, *_globs([*roots, *indexes])),
        indexes=tuple(indexes),
        queue_folder=_valid_path(table.get("output_path", BRIGADE.queue_folder), "output_path"),
        exempt=(*BRIGADE.exempt, *((rule, ("*",)) for kind, rule in RULE_BY_ISSUE_TYPE.items() if kind not in enabled)),
        **{field: table[key] for key, field in _LAYOUT_FIELDS.items() if key in table},
    )


def _valid_paths(table: Mapping[str, Any], key: str, default: list[str]) -> list[str]:
    return [_valid_path(path, key) for path in table.get(key, default) if path.strip()]


def _valid_path(written: str, key: str) -> str:
    path = written.strip().replace("\\", "/")
    if not path or path.startswith("/") or path[1:2] == ":" or {"..", ".git"} & set(path.lower().split("/")):
        raise BadValueError(f"`{key}` must be a relative path, without `..` and outside .git")
    return resolved("", path)


def _globs(prefixes: Iterable[str]) -> tuple[str, ...]:
    """Returns globs that match exactly these files or folders."""
    return tuple(escaped(prefix) or "*" for prefix in prefixes)
