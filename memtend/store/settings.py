"""What a repo's config has chosen."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from memtend.store.model import Site

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

Severity = Literal["error", "warning", "info"]


@dataclass(frozen=True)
class Patterns:
    """Patterns as in `.gitignore`, from the repo root."""

    lines: tuple[str, ...] = ()

    def match(self, path: str) -> bool:
        return bool(self.lines) and self.spec.match_file(path)

    @cached_property
    def spec(self) -> GitIgnoreSpec:
        from pathspec import GitIgnoreSpec

        return GitIgnoreSpec.from_lines(self.lines)


@dataclass(frozen=True)
class RuleSetting:
    """None leaves the rule's own default."""

    enabled: bool | None = None
    blocks: bool | None = None
    severity: Severity | None = None


@dataclass(frozen=True)
class Settings:
    stores: tuple[Site, ...] = ()
    include: Patterns = Patterns()
    exclude: Patterns = Patterns()
    layout_overrides: Mapping[str, Any] = field(default_factory=dict)
    rules: Mapping[str, RuleSetting] = field(default_factory=dict)
    rules_by_path: tuple[tuple[Patterns, Mapping[str, RuleSetting]], ...] = ()
    credential_patterns: tuple[tuple[str, str], ...] = ()
    """The team's own patterns, each a name and a regular expression."""
    secrets_baseline: bytes = b""
    """The content of detect-secrets' `.secrets.baseline`."""
    open_work_days: int = 30
    reads_brigade_config: bool = True
    """Off only for a screen for credentials that has to go on without it."""

    def wants(self, path: str) -> bool:
        return not self.exclude.match(path) and (not self.include.lines or self.include.match(path))

    def applied_to(self, site: Site) -> Site:
        return replace(site, layout=replace(site.layout, **self.layout_overrides))

    def for_rule(self, rule: str, path: str) -> RuleSetting:
        """The repo-wide setting, overridden by each matching `[[paths]]` table in turn."""
        chosen = self.rules.get(rule, RuleSetting())
        for patterns, rules in self.rules_by_path:
            if rule in rules and patterns.match(path):
                chosen = replace(chosen, **{k: v for k, v in vars(rules[rule]).items() if v is not None})
        return chosen
