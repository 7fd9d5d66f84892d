"""Holds the choices that a repo's config has made."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from memtend.stores.store import Site
from memtend.text.globs import matches_as_in_gitignore

EVIDENCE = ".memtend-evidence"
"""This file at the root of the repo holds the records of verified facts."""
Patterns = tuple[str, ...]
"""These are lines as in `.gitignore`, from the repo root."""
Severity = Literal["error", "warning", "info"]


class RuleSetting(NamedTuple):
    """Holds the config's choices for one rule. None leaves the rule's own default."""

    enabled: bool | None = None
    blocks: bool | None = None
    severity: Severity | None = None


@dataclass(frozen=True)
class Settings:
    stores: tuple[Site, ...] = ()
    include: Patterns = ()
    exclude: Patterns = ()
    layout_overrides: Mapping[str, Any] = field(default_factory=dict)
    rules: Mapping[str, RuleSetting] = field(default_factory=dict)
    rules_by_path: tuple[tuple[Patterns, Mapping[str, RuleSetting]], ...] = ()
    credential_patterns: tuple[tuple[str, str], ...] = ()
    """These are the team's own patterns, each a name and a regular expression."""
    secrets_baseline: bytes = b""
    """This is the content of detect-secrets' `.secrets.baseline`."""
    open_work_days: int = 30
    reads_brigade_config: bool = True
    """It is False only where a search for credentials must go on although that config is broken."""

    def wants(self, path: str) -> bool:
        return not self.excludes(path) and (not self.include or matches_as_in_gitignore(path, self.include))

    def excludes(self, path: str) -> bool:
        return matches_as_in_gitignore(path, self.exclude)

    def applied_to(self, site: Site) -> Site:
        return replace(site, layout=site.layout._replace(**self.layout_overrides))

    def for_rule(self, rule: str, path: str) -> RuleSetting:
        """Returns the repo-wide setting, overridden by each matching `[[paths]]` table in turn."""
        chosen = self.rules.get(rule, RuleSetting())
        for patterns, rules in self.rules_by_path:
            if rule in rules and matches_as_in_gitignore(path, patterns):
                chosen = chosen._replace(**{k: v for k, v in rules[rule]._asdict().items() if v is not None})
        return chosen
