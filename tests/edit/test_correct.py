"""Replacing, removing, merging, archiving and describing, and the write that would restate a fact."""

import re
import shlex

import pytest

import memtend
from tests.support import INDEX, INVOICES, UPLOADS, leaky_line, password, topic

PATH, INDEX_PATH = "memory/uploads.md", "memory/MEMORY.md"
TIMEOUT = "- The upload timeout is 30 seconds.\n"


def fix(store, *args):
    result = store.memtend("fix", *args, "--apply")
    assert result.code == 0, result.output
    return result.out


@pytest.mark.parametrize(
    ("before", "args", "after"),
    [
        pytest.param(TIMEOUT, ["replace", "uploads", "30", "90"], TIMEOUT.replace("30", "90"), id="one word"),
        pytest.param(
            "-\xa0Parts are small.\n",
            ["replace", "uploads", "Parts are", "Files are whole.", "--whole"],
            "-\xa0Files are whole.\n",
            id="no-break space",
        ),
        pytest.param(
            "- A part is\n  5 MB long.\n",
            ["replace", "uploads", "is 5 MB", "is 8 MB"],
            "- A part is 8 MB long.\n",
            id="wrapped",
        ),
        pytest.param(
            "- Parts: 50.\n- Tries: 5.\n",
            ["replace", "uploads", "5", "6"],
            "- Parts: 50.\n- Tries: 6.\n",
            id="whole words only",
        ),
        pytest.param(
            "- Wait 5.\n- Try 5.\n", ["replace", f"{PATH}:8", "5", "6"], "- Wait 5.\n- Try 6.\n", id="by line"
        ),
        pytest.param(
            f"{TIMEOUT}  - On every host.\n",
            ["replace", "uploads", "timeout", "Uploads never time out.", "--whole"],
            "- Uploads never time out.\n  - On every host.\n",
            id="a whole fact",
        ),
        pytest.param(
            TIMEOUT,
            ["replace", "uploads", "30", "90", "--until", "2027-02-01"],
            "- The upload timeout is 90 seconds. [until: 2027-02-01]\n",
            id="with an expiry",
        ),
        pytest.param(
            f"{TIMEOUT}  - On every host.\n- Parts are small.\n",
            ["remove", "uploads", "timeout"],
            "- Parts are small.\n",
            id="with nested lines",
        ),
        pytest.param(TIMEOUT, ["remove", f"{PATH}:7"], "", id="removed by line"),
        pytest.param(
            "- Parts are small. Tries are few.\n",
            ["remove", "uploads", "Parts are small."],
            "- Tries are few.\n",
            id="one sentence",
        ),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_only_the_named_words_change_and_undo_brings_them_back(store, before, args, after, newline):
    store.commit({PATH: (UPLOADS + before).replace("\n", newline)})
    assert "nothing was written" in store.memtend("fix", *args).out
    assert store.status() == ""
    fix(store, *args)
    assert store.read(PATH) == (UPLOADS + after).replace("\n", newline)
    assert store.memtend("undo").code == 0
    assert store.status() == ""


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["replace", "uploads", "5", "6"], "stand in 2 places"),
        (["replace", "uploads", "absent", "6"], "does not have those words"),
        (["remove", f"{PATH}:99"], "no fact on that line"),
        (["remove", "uploads"], "give some words"),
        (["merge", "uploads", "uploads"], "into itself"),
        (["archive", "nothing"], "nothing"),
        (["describe", "uploads", " "], "empty"),
    ],
)
def test_what_picks_out_no_one_place_is_an_error(store, args, cause):
    store.commit({PATH: f"{UPLOADS}- Wait 5.\n- Try 5.\n"})
    result = store.memtend("fix", *args, "--apply")
    assert result.code == 2
    assert cause in result.err
    assert store.status() == ""


@pytest.mark.parametrize(
    ("args", "rule"),
    [
        (["replace", "uploads", "CDN", leaky_line(), "--whole"], "credential"),
        (["replace", "uploads", "CDN", "The highest migration is 0087.", "--whole"], "pinned"),
        (["describe", "uploads", "Some notes"], "weak-description"),
    ],
)
def test_what_the_gate_would_block_is_refused(store, args, rule):
    result = store.memtend("fix", *args, "--apply", "--json")
    assert result.code == 1
    assert [refusal["rule"] for refusal in result.json["refusals"]] == [rule]
    assert password() not in result.output
    assert store.status() == ""


def test_the_preview_of_a_long_fact_quotes_only_the_words_around_the_change(store):
    filler = "and the edge keeps each part for a day " * 15
    store.commit({PATH: f"{UPLOADS}- Uploads are cut up {filler}until the timeout of 30 seconds {filler}or longer.\n"})
    assert store.memtend("fix", "replace", "uploads", "30", "90").out.splitlines()[:2] == [
        f"{PATH}:7: was “… day until the timeout of 30 seconds and the edge keeps …”",
        f"{PATH}:7: now “… day until the timeout of 90 seconds and the edge keeps …”",
    ]


def test_a_credential_is_removed_by_its_line_and_never_shown(store):
    store.commit({PATH: UPLOADS + leaky_line()})
    assert password() not in fix(store, "remove", f"{PATH}:7", "--diff")
    assert [path for path, data in store.contents().items() if password().encode() in data] == []


def test_a_merge_moves_text_verbatim_and_links_follow(store):
    extra = "- Totals are rounded per line, half up.\n- Keep  *this*  [spacing](uploads.md).\n"
    store.commit(
        {
            "memory/bills.md": topic("bills", "How a bill adds up", extra.rstrip()),
            PATH: f"{UPLOADS}- See [[bills]] and [the sums](bills.md).\n",
            INDEX_PATH: f"{INDEX}- [Bills](bills.md) — how a bill adds up\n",
        }
    )
    fix(store, "merge", "bills", "invoices")
    assert store.read("memory/invoices.md") == f"{INVOICES}\n# Bills\n\n- Keep  *this*  [spacing](uploads.md).\n"
    assert store.read(PATH) == f"{UPLOADS}- See [[invoices]] and [the sums](invoices.md).\n"
    assert store.read(INDEX_PATH) == INDEX
    assert store.stage().findings("--staged") == []
    assert store.memtend("undo").code == 0
    assert store.stage().status() == ""


def test_an_archived_topic_leaves_the_index_and_the_queue(store):
    old = f"{UPLOADS}- The highest migration is 0087.\n"
    store.commit({PATH: old, "memory/invoices.md": f"{INVOICES}- See [the retry](uploads.md).\n"})
    fix(store, "archive", "uploads")
    assert store.read("memory/archive/uploads.md") == old
    assert "(archive/uploads.md)" in store.read("memory/invoices.md")
    assert "uploads" not in store.read(INDEX_PATH)
    assert store.stage().findings() == []


def test_the_index_follows_a_new_description(store):
    store.commit({INDEX_PATH: INDEX.replace("why an", "Why an")})
    fix(store, "describe", "uploads", "CDN: why a request fails after a deploy")
    assert 'description: "CDN: why a request fails after a deploy"' in store.read(PATH)
    assert "why a request fails after a deploy" in store.read(INDEX_PATH)


def test_the_api_corrects_at_once(store):
    assert memtend.replace("uploads", "one request", "two requests", repo=store.root).outcome == "changed"
    assert "two requests" in store.read(PATH)


@pytest.mark.parametrize(
    ("files", "rule", "words"),
    [
        (
            {PATH: UPLOADS.replace("Why an upload retries once", "Some notes")},
            "weak-description",
            {"TEXT": "When the CDN rejects a request"},
        ),
        ({"memory/it's again.md": UPLOADS}, "contradictory", {}),
        (
            {PATH: UPLOADS.replace("---\n\n", "fresh_until: 2026-01-01\n---\n\n")},
            "expired",
            {"YYYY-MM-DD": "2027-03-01"},
        ),
    ],
)
def test_the_command_in_a_hint_clears_its_finding(store, files, rule, words):
    (finding,) = store.write(files).findings(rule=rule)
    command = re.findall(r"`memtend (fix [^`]* --apply)`", finding["hint"])[-1]
    assert store.memtend(*(words.get(word, word) for word in shlex.split(command))).code == 0
    assert store.findings(rule=rule) == []


def test_a_write_that_gives_another_value_shows_the_old_line_and_asks(store):
    store.commit({PATH: UPLOADS + TIMEOUT})
    result = store.memtend("write", "uploads", "--fact", "The upload timeout is 90 seconds.")
    assert result.code == 1
    assert f"{PATH}:7 gives another value: “The upload timeout is 30 seconds.”" in result.out
    assert store.status() == ""


@pytest.mark.parametrize(("flag", "kept"), [("--replace", ""), ("--keep-both", TIMEOUT)])
def test_it_is_written_once_the_writer_has_chosen(store, flag, kept):
    store.commit({PATH: UPLOADS + TIMEOUT})
    assert store.memtend("write", "uploads", flag, "--fact", "The upload timeout is 90 seconds.").code == 0
    assert store.read(PATH) == UPLOADS + kept + TIMEOUT.replace("30", "90")


def test_a_write_never_replaces_more_than_it_restates(store):
    store.commit({PATH: f"{UPLOADS}{TIMEOUT.rstrip()} Support may raise it.\n"})
    result = store.memtend("write", "uploads", "--replace", "--fact", "The upload timeout is 90 seconds.")
    assert "fix replace" in result.err
    assert store.status() == ""
