"""`memtend refresh` changes only the lines that it must."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support import FONTS, INDEX, UPLOADS, Sandbox, leaky_line, password, topic

HOOK = "Which typefaces may be embedded in a PDF"
NEW_LINE = f"- [Fonts](fonts.md) — {HOOK}\n"


def refreshed(repo):
    result = repo.memtend("refresh")
    assert result.code == 0, result.output
    index = repo.read("memory/MEMORY.md")
    repo.memtend("refresh")
    assert repo.read("memory/MEMORY.md") == index
    return index


@pytest.mark.parametrize(
    ("index", "added"),
    [
        ("- [Uploads](uploads.md) — retries\n", NEW_LINE),
        ("* [uploads.md](./uploads.md): retries\n", f"* [fonts.md](./fonts.md): {HOOK}\n"),
        ("- [uploads](memory/uploads.md) - retries\n", f"- [fonts](memory/fonts.md) - {HOOK}\n"),
        ("1. **[Uploads](uploads.md)** (retries)\n", f"2. **[Fonts](fonts.md)** ({HOOK})\n"),
        ("- [`uploads.md`](uploads.md) -- retries\n", f"- [`fonts.md`](fonts.md) -- {HOOK}\n"),
        ("- [[uploads]]\n", "- [[fonts]]\n"),
        ("- `uploads.md` — retries\n", f"- `fonts.md` — {HOOK}\n"),
        ("- uploads.md: retries\n", f"- fonts.md: {HOOK}\n"),
        ("[Uploads](uploads.md) — retries\n", NEW_LINE[2:]),
        ("- [Uploads](uploads.md) — retries,\n  wrapped\n  - and nested\n", NEW_LINE),
        (
            "| File | About |\n|---|---|\n| [uploads.md](uploads.md) | retries |\n",
            f"| [fonts.md](fonts.md) | {HOOK} |\n",
        ),
        ("| Topic | File | Notes |\n|-|-|-|\n| Uploads | `uploads.md` | x |\n", f"| Fonts | `fonts.md` | {HOOK} |\n"),
    ],
)
def test_a_new_line_has_the_shape_of_its_neighbour(repo, index, added):
    ending = "\n## Facts\n\n- Written by hand.\n"
    repo.write({"memory/MEMORY.md": index + ending, "memory/uploads.md": UPLOADS, "memory/fonts.md": FONTS})
    assert refreshed(repo) == index + added + ending


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        ("", NEW_LINE),
        ("# Memory", f"# Memory\n\n{NEW_LINE[:-1]}"),
        ("# Memory\n\nProse.\n", f"# Memory\n\nProse.\n\n{NEW_LINE}"),
        ("\ufeff# Memory\r\n", f"\ufeff# Memory\r\n\r\n{NEW_LINE[:-1]}\r\n"),
        ("## Topics\n\n## Facts\n- One.\n", f"## Topics\n\n{NEW_LINE}\n## Facts\n- One.\n"),
        (None, f"# Memory\n\n{NEW_LINE}"),
        pytest.param("```\nnever closed\n", "```\nnever closed\n", id="where-a-line-would-be-no-entry"),
    ],
)
def test_the_first_line_of_an_index(repo, index, expected):
    repo.write({".memtend.toml": "[[stores]]\nroot = 'memory'\n", "memory/fonts.md": FONTS})
    assert refreshed(repo.write({} if index is None else {"memory/MEMORY.md": index})) == expected


@pytest.mark.parametrize(("kind", "after"), [("feedback", "a"), ("project", "b"), ("user", "## User\n")])
def test_a_new_line_joins_its_own_kind(repo, kind, after):
    lines = {"a": "- [A](a.md) — one\n", "b": "- [B](b.md) — two\n"}
    index = f"## Habits\n{lines['a']}\n## Work\n{lines['b']}\n## User\n"
    repo.write(
        {
            "memory/a.md": topic("a", "One", "A.", type="feedback"),
            "memory/b.md": topic("b", "Two", "B.", type="project"),
        }
    )
    repo.write({"memory/MEMORY.md": index, "memory/fonts.md": topic("fonts", HOOK, "F.", type=kind)})
    anchor = lines.get(after, after)
    assert refreshed(repo) == index.replace(anchor, anchor + "\n" * (kind == "user") + NEW_LINE)


def test_a_sorted_index_stays_sorted(repo):
    lines = [f"- [{name.upper()}]({name}.md) — about it\n" for name in "abxy"]
    repo.write({f"memory/{name}.md": "Text.\n" for name in "abxy"})
    repo.write({"memory/MEMORY.md": "".join(lines), "memory/fonts.md": FONTS})
    assert refreshed(repo) == "".join([*lines[:2], NEW_LINE, *lines[2:]])


def test_a_topic_in_a_folder_joins_that_folders_index(store):
    store.append("memory/MEMORY.md", "- [Print](print/MEMORY.md) — paper and ink\n")
    before = store.write({"memory/print/MEMORY.md": "# Print\n", "memory/print/fonts.md": FONTS}).read(
        "memory/MEMORY.md"
    )
    assert refreshed(store) == before
    assert store.read("memory/print/MEMORY.md") == f"# Print\n\n{NEW_LINE}"


@pytest.mark.parametrize(
    ("line", "is_dropped"),
    [
        ("- [Gone](gone.md) — what it was about\n", True),
        ("- [Gone](gone.md) — what it was\n  about\n", True),
        ("- [[gone]]\n", True),
        ("- **Gone**: see `gone.md`\n", True),
        ("- Deploys need the VPN; see [gone](gone.md)\n", False),
        ("- [Gone](gone.md) says that deploys need the VPN\n", False),
        ("- [Gone](gone.md) — replaced by [uploads](uploads.md)\n", False),
        ("- [Gone](gone.md) — what it was about\n  - Deploys need the VPN\n", False),
        ("- [Gone](gone.md) — what it was about <!-- memtend: ignore dead-index-link -->\n", False),
        ("- [Ignored](ignored.md) — on disk, but not in git\n", False),
        ("- [Uploads](uploads.md) — why an upload retries once\n", True),
        ("- [Uploads](uploads.md)\n", True),
        ("- [Uploads](uploads.md) — chunks are five megabytes\n", False),
    ],
)
def test_a_line_is_dropped_only_if_nothing_is_lost(store, line, is_dropped):
    store.write({".gitignore": "ignored.md\n", "memory/ignored.md": "Mine.\n"})
    assert refreshed(store.append("memory/MEMORY.md", line)) == INDEX + line * (not is_dropped)


def test_a_fact_with_a_dead_link_is_reported(store):
    out = store.append("memory/MEMORY.md", "- Deploys need the VPN; see [gone](gone.md)\n").memtend("refresh").out
    assert "memory/MEMORY.md:5: dead-index-link" in out


@pytest.mark.parametrize("how", ["plain-mv", "staged", "committed", "committed-twice"])
def test_a_rename_keeps_the_line_and_its_place(store, how):
    if how == "committed-twice":
        store.commit({"memory/uploads.md": None, "memory/between.md": UPLOADS}) and store.write(
            {"memory/between.md": None}
        )
    else:
        store.write({"memory/uploads.md": None})
    store.write({"memory/cdn/my uploads.md": UPLOADS})
    {"plain-mv": str, "staged": store.stage}.get(how, store.commit)()
    assert refreshed(store) == INDEX.replace("(uploads.md)", "(cdn/my%20uploads.md)")


@pytest.mark.parametrize("commit", [False, True])
def test_a_quoted_description_is_updated_and_a_written_hook_is_not(store, commit):
    store.commit({"memory/fonts.md": FONTS, "memory/MEMORY.md": INDEX + NEW_LINE})
    store.write(
        {"memory/fonts.md": FONTS.replace("a PDF", "exports"), "memory/uploads.md": UPLOADS.replace("once", "twice")}
    )
    if commit:
        store.commit()
    assert refreshed(store) == INDEX + NEW_LINE.replace("a PDF", "exports")


def test_a_description_stays_text_in_the_index(store):
    store.write({"memory/fonts.md": topic("fonts", '"See [a](gone.md), [[b]] <!-- and more"', "Text.")})
    assert refreshed(store) == INDEX + "- [Fonts](fonts.md) — See [a\\](gone.md), \\[\\[b]] \\<!-- and more\n"
    assert store.findings("--check", "index-rot") == []


def test_a_credential_reaches_neither_index_nor_queue(store):
    store.write({"memory/fonts.md": topic("fonts", leaky_line()[2:-1], leaky_line() * 2)})
    assert refreshed(store) == INDEX + "- [Fonts](fonts.md)\n"
    assert password() not in store.read(".memtend/refresh-queue.json")


def test_an_index_in_conflict_is_left_alone(store):
    index = INDEX + "<" * 7 + " HEAD\n- [Gone](gone.md) — x\n" + "=" * 7 + "\n" + ">" * 7 + " main\n"
    assert refreshed(store.write({"memory/MEMORY.md": index, "memory/fonts.md": FONTS})) == index
    told = "memory/MEMORY.md is in conflict, so it was left alone. Resolve that, then run `memtend refresh`."
    assert store.memtend("refresh").out.splitlines()[:-1] == [told]


def test_fix_keeps_to_the_paths_given(store):
    store.write({"memory/fonts.md": FONTS, "memory/other.md": "Text.\n"}).memtend("check", "--fix", "memory/fonts.md")
    assert store.read("memory/MEMORY.md") == INDEX + NEW_LINE


DROPPABLE = ["- [A](a.md) — about a", "- [[b]]", "- [Gone](gone.md) — was here", "| [C](c.md) | about c |"]
KEPT = ["", "", "# Title", "## User", "Prose about `a.md`.", "- A fact.", "  - Nested.", "| x | y |\n|---|---|", "```"]
KEPT += ["- Needs a VPN, see [x](gone.md)", "> Quoted.", "<!-- note -->", "1. First."]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(DROPPABLE + KEPT), max_size=12), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_regeneration_is_idempotent_and_drops_only_dead_or_repeated_entries(tmp_path, lines, newline, ends):
    folder = Sandbox(tmp_path).write({f"memory/{name}.md": topic(name, f"Topic {name}", "Text.") for name in "abcd"})
    index = ("\n".join(lines) + "\n" * ends).replace("\n", newline)
    after = refreshed(folder.write({"memory/MEMORY.md": index})).splitlines()
    remaining = iter(after)
    assert all(line in remaining for line in index.splitlines() if line and line not in DROPPABLE)
    assert all(line in after for line in lines if line in DROPPABLE and "gone" not in line)
