import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.notes.header import read_header

BODY = "\n- The CDN rejects one request right after each deploy.\n"
PATH = "memory/uploads.md"
TOML = """+++
name = "uploads" # type = "no"
description = '''
Why an upload
type = once'''
aliases = [
  "retry",
  "cdn",
]
last_reviewed = 2026-01-05

[metadata]
type = "project"
+++
"""
JSON = """{
  "name": "uploads",
  "description": "Why an upload \\"type\\": once",
  "extra": {"type": "no"},
\t"aliases": ["retry",
    "cdn"
  ],
  "draft": false,
  "size": 1.10,
  "last_reviewed": "2026-01-05",
  "metadata": {
    "kind": null,
    "type": "project"
  }
}
"""
both = pytest.mark.parametrize("header", [TOML, JSON], ids=["toml", "json"])


@both
def test_fields_keep_their_values_and_lines(header):
    read = read_header(header + BODY)
    assert read.problems == ()
    assert read.body_start == len(header)
    assert read.value("type") == "project"
    assert read.get("type").line == 13
    assert read.value("last_reviewed") == "2026-01-05"
    assert read.get("aliases").items == ("retry", "cdn")
    assert read.get("aliases").end_line - read.get("aliases").line in (2, 3)


@both
def test_the_checks_see_the_fields(store, header):
    store.write({PATH: header + BODY})
    [stale] = store.findings(rule="stale")
    assert stale["line"] == 10


@pytest.mark.parametrize(
    ("text", "line", "reason"),
    [
        pytest.param('+++\nname = "x"\ntype = project\n+++\n', 3, "not TOML", id="bare-word"),
        pytest.param('+++\nname: "x"\n+++\n', 2, "not TOML", id="yaml-in-toml"),
        pytest.param('+++\nname = "x"\nname = "x"\n+++\n', 3, "not TOML", id="toml-repeat"),
        pytest.param('+++\nname = "x"\n', 1, "never closed with a `+++`", id="toml-unclosed"),
        pytest.param('+++\nname = "x"\na = ' + "[" * 5000 + "\n+++\n", 1, "nested deeper", id="toml-deep"),
        pytest.param('+++\nname = "x"\na = "' + "b" * 70_000 + '"\n+++\n', 1, "64 KiB", id="toml-large"),
        pytest.param('{\n "name": "x"\n "description": "y"\n}\n', 3, "not JSON", id="lost-comma"),
        pytest.param('{\n "name": "x",\n "summary": 1,\n "summary": 2\n}\n', 1, "given twice", id="json-repeat"),
        pytest.param('{\n "name": "x",\n "description": "y"\n', 1, "never closed with a `}`", id="json-unclosed"),
    ],
)
def test_a_broken_header_is_invalid_and_still_yields_its_name(store, text, line, reason):
    store.write({PATH: text + BODY})
    [finding] = store.findings(rule="invalid-frontmatter")
    assert finding["line"] == line
    assert reason in finding["message"]
    assert read_header(text + BODY).value("name") == "x"


@pytest.mark.parametrize(
    "opening",
    [
        "+++ b/upload.py\n@@ -1 +1 @@\n",
        "+++\nRead this first: it matters.\n+++\n",
        "++++++++\n",
        "{{ banner }}\n",
        "{\n",
        '{\n  "retries": 1\n}\n',
        '{\n  "name": "uploader",\n  ...\n}\n',
        '{\n  "name": "uploader",\n  "description": "",\n  "scripts": {}\n}\n',
    ],
)
def test_a_note_that_merely_starts_so_has_no_header(store, opening):
    store.write({PATH: opening + BODY})
    assert not read_header(opening + BODY).present
    assert store.blocking() == []


def test_masking_a_number_does_not_break_the_header(store):
    store.write({PATH: '+++\nname = "uploads"\npassword = ' + "48" + "2916\n+++\n" + BODY})
    assert store.blocking() == [("credential", PATH)]


def loaded(text):
    return tomllib.loads(text.split("+++")[1]) if text[0] == "+" else json.JSONDecoder().raw_decode(text)[0]


@both
def test_a_review_writes_the_syntax_of_the_header(store, header):
    store.commit({PATH: header + BODY})
    assert store.memtend("review", PATH, "--until", "2027-03-01", "--apply").code == 0
    values = loaded(store.read(PATH))
    assert str(values.pop("last_reviewed")) == "2026-12-25"
    assert str(values.pop("fresh_until")) == "2027-03-01"
    assert values == {key: value for key, value in loaded(header).items() if key != "last_reviewed"}


@pytest.mark.parametrize("header", ['+++\nname = "uploads"\n+++\n', '{\n  "name": "uploads"\n}\n'])
def test_a_backfill_writes_the_syntax_of_the_header(store, header):
    store.commit({PATH: header + BODY}, day="2026-12-01")
    assert store.memtend("backfill", "--apply").code == 0
    assert str(loaded(store.read(PATH))["last_reviewed"]) == "2026-12-01"


def test_a_date_that_cannot_be_set_in_place_is_refused(store):
    text = '{\n  "name": "uploads", "last_reviewed": "2026-01-05"\n}\n' + BODY
    store.commit({PATH: text})
    result = store.memtend("review", PATH, "--apply")
    assert result.code == 2
    assert "one key and value each" in result.err
    assert store.read(PATH) == text


@both
def test_a_new_fact_and_a_fix_leave_the_header_alone(store, header):
    store.commit({PATH: header + BODY})
    assert store.memtend("write", "uploads", "--fact", "Chunks are five megabytes each.").code == 0
    store.memtend("check", "--fix")
    assert store.read(PATH).startswith(header + BODY + "- Chunks")


@both
def test_a_name_follows_its_file(store, header):
    store.commit({PATH: header + BODY})
    assert store.memtend("mv", PATH, "2nd-try", "--apply").code == 0
    assert loaded(store.read("memory/2nd-try.md"))["name"] == "2nd-try"


PIECES = [*"[]{}\"'#,.:=\\\n •é", "name", '"summary"', '"""', "1", "\\ud800", "true", "2026-01-05"]


@given(st.sampled_from([('+++\nname = "x"\n', "\n+++\n"), ('{\n"summary": "x"', "\n}\n")]), st.data())
def test_any_header_is_read_with_lines_inside_it(ends, data):
    text = "".join(data.draw(st.lists(st.sampled_from(PIECES), max_size=20))).join(ends)
    read = read_header(text)
    assert read.present
    assert all(1 <= item.line <= text.count("\n") for item in (*read.fields, *read.problems))
