"""Defines a note's frontmatter as fields, and lists the keys that different memory systems use for each purpose."""

import json
import re
from typing import Literal, NamedTuple

DESCRIPTION = ("description", "summary")
TYPE = ("type", "kind")
IDENTITY = ("id", "card_id", "topic", "name")
REVIEWED = ("last_reviewed", "last_reviewed_at", "reviewed_at", "last_verified", "verified_at")
EXPIRY = ("fresh_until", "expires_at", "expires", "valid_until")
STAMPS = ("date", "created", "created_at", "modified", "updated", "updated_at", "last_updated")
EVIDENCE = ("evidence", "sources", "source", "refs", "links")
CONFIDENCE = ("confidence",)
SEPARATE_FROM = ("separate_from",)

Syntax = Literal["YAML", "TOML", "JSON"]


class Field(NamedTuple):
    key: str
    """The key is in lower case, with `_` for `-`."""
    value: str
    """A list's items are joined by commas."""
    items: tuple[str, ...]
    line: int
    end_line: int
    parent: str = ""
    """The field is nested under this key."""


class Problem(NamedTuple):
    kind: Literal["invalid", "fragile"]
    line: int
    reason: str
    key: str = ""
    span: tuple[int, int] = (0, 0)
    """For a fragile value, these are the offsets of the text that needs quotes."""


class Header(NamedTuple):
    present: bool = False
    fields: tuple[Field, ...] = ()
    problems: tuple[Problem, ...] = ()
    end: int = 0
    """This is the offset of the closing line."""
    body_start: int = 0
    syntax: Syntax = "YAML"

    def get(self, *keys: str) -> Field | None:
        """Returns the first of these fields that is filled, at the top level or in `metadata`, else a blank one."""
        found = [field for field in self.fields if field.key in keys and field.parent in ("", "metadata")]
        if len(found) > 1:
            found.sort(key=lambda field: (not field.value, keys.index(field.key), field.parent))
        return found[0] if found else None

    def value(self, *keys: str) -> str:
        field = self.get(*keys)
        return field.value if field else ""

    def spelled(self, key: str, value: str) -> str:
        """Writes a field in this header's syntax. TOML and JSON need `value` as a literal, with its quotes."""
        return {"YAML": f"{key}: {value}", "TOML": f"{key} = {value}", "JSON": f'"{key}": {value},'}[self.syntax]

    def spelled_date(self, key: str, day: object) -> str:
        return self.spelled(key, f'"{day}"' if self.syntax == "JSON" else str(day))


def quoted(value: str) -> str:
    """Returns `value` as a one-line YAML string that every parser reads back the same."""
    text = json.dumps(unwrapped(value), ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda match: f"\\u{ord(match[0]):04x}", text)


def unwrapped(value: str) -> str:
    return " ".join(line.strip() for line in value.split("\n")).strip()
