import pytest

OURS, SPLIT, THEIRS = "<" * 7 + " HEAD\n", "=" * 7 + "\n", ">" * 7 + " main\n"
FACT = "- A chunk is never larger than five megabytes.\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param(f"{OURS}a\n{SPLIT}b\n{THEIRS}", [("conflict-marker", 2)], id="conflict"),
        pytest.param(f"b\n{THEIRS}", [("conflict-marker", 3)], id="half-resolved"),
        pytest.param(f"```\n{OURS}a\n{SPLIT}b\n{THEIRS}```\n", [], id="conflict-as-an-example"),
        pytest.param(f"Title\n{SPLIT}Text.\n", [], id="underlined-heading"),
        pytest.param("Run `rm \u202egol.txt`\n", [("hidden-text", 2)], id="bidi-override"),
        pytest.param("Be kind\U000e0072\U000e006d\n", [("hidden-text", 2)], id="tag-characters"),
        pytest.param("```\nmake\u200b seed\n```\n", [("hidden-text", 3)], id="zero-width-in-code"),
        pytest.param("\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f\n", [], id="flag"),
        pytest.param("Use `👩\u200d🔧` and `می\u200cشود` \u2067שלום\u2069\n", [], id="joiners"),
        pytest.param("A long\u200bword from a web page\n", [], id="break-hint-in-prose"),
        pytest.param(FACT * 2, [("repeated-fact", 3)], id="repeated"),
        pytest.param(f"## A\n{FACT}## B\n{FACT}", [], id="same-words-under-another-heading"),
        pytest.param(f"\nFor S3.\n\n{FACT}\nFor GCS.\n\n{FACT}", [], id="same-words-in-another-list"),
        pytest.param(f"\n**S3.**\n\n{FACT[2:]}\n**GCS.**\n\n{FACT[2:]}", [], id="same-words-under-another-label"),
        pytest.param(f"\n{FACT[2:]}\nIt is strict.\n\n{FACT[2:]}", [("repeated-fact", 7)], id="repeated-paragraph"),
        pytest.param(f"- A\n  {FACT}- B\n  {FACT}", [], id="same-words-under-another-item"),
    ],
)
def test_text(store, text, expected):
    store.write({"memory/uploads.md": f"Intro.\n{text}"})
    assert [(f["rule"], f["line"]) for f in store.findings("--check", "hygiene")] == expected


def test_a_local_file_is_a_finding_only_once_it_is_tracked(store):
    path = ".claude/agent-memory-local/reviewer/MEMORY.md"
    store.write({path: "- Show diffs side by side.\n"})
    assert store.blocking() == []
    assert store.stage().blocking("--staged") == [("local-only-file", path)]
