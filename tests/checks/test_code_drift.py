"""Code drift: cited paths that git once tracked, and that are gone."""

import pytest

from tests.support import UPLOADS

NOTE = "memory/uploads.md"
OLD, NEW = "src/shop/upload.py", "src/shop/transfer.py"
CODE = "".join(f"def step_{number}():\n    return {number}\n" for number in range(20))


def citing(store, text, files=None):
    store.commit({NOTE: f"{UPLOADS}\n{text}\n", "src/shop/cart.py": "ITEMS = []\n", **(files or {OLD: CODE})})
    return store


def move(store, old, new):
    return store.commit({old: None, new: store.read(old)})


def drift(store, *args):
    return store.findings("--check", "code-drift", *args)


def messages(store, *args):
    return [finding["message"] for finding in drift(store, *args)]


def test_a_deleted_file_is_reported_with_its_commit_and_does_not_block(store):
    commit = citing(store, f"Retries are set in `{OLD}`.").commit({OLD: None}, day="2026-11-02")
    (finding,) = drift(store)
    assert finding["message"] == f"cites {OLD}, which was removed in {commit[:10]} (2026-11-02)"
    assert finding["path"] == NOTE
    assert finding["line"] == 8
    assert finding["blocking"] is False


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(f"See `{OLD}:40-52`.", id="line-numbers"),
        pytest.param(f"Run `pytest {OLD}::test_retry -x` first.", id="inside-a-command"),
        pytest.param(f"```sh\npython ./{OLD}\n```", id="code-block"),
        pytest.param(f"Retries are set in {OLD}.", id="plain-prose"),
        pytest.param(f"See [the client](../{OLD}#L4).", id="relative-link"),
        pytest.param(f"See [the client](/{OLD}).", id="link-from-the-root"),
        pytest.param("See `shop/upload.py`.", id="shortened"),
        pytest.param("See `upload.py`.", id="name-alone"),
        pytest.param("See `src\\shop\\upload.py`.", id="backslashes"),
        pytest.param(f"See `{OLD}`, and again `upload.py`.", id="twice-is-one-finding"),
        pytest.param(f"Half-sent files are deleted by `{OLD}`.", id="the-file-does-the-deleting"),
        pytest.param(f"The queue was removed. Retries are set in `{OLD}`.", id="removal-in-another-sentence"),
    ],
)
def test_citations(store, text):
    citing(store, text).commit({OLD: None})
    assert len(drift(store)) == 1


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("Write `src/shop/refund.py` next.", id="never-tracked"),
        pytest.param(f"See https://example.com/other/{OLD}.", id="web-address"),
        pytest.param("See `~/bin/upload.py` and `/opt/upload.py`.", id="outside-the-repo"),
        pytest.param("See `vendor/upload.py`.", id="same-name-in-another-folder"),
        pytest.param("Scripts match `*upload.py` or `$HOME/upload.py`.", id="patterns"),
        pytest.param(f"`{OLD}` was removed in the rewrite.", id="says-removed"),
        pytest.param(f"`{OLD}`, `a/b.py` and `c/d.py` no longer exist.", id="first-of-several"),
        pytest.param(f"We deleted `a/b.py`, `c/d.py` and `{OLD}`.", id="last-of-several"),
        pytest.param(f"Retries (formerly in `{OLD}`) are off.", id="formerly"),
        pytest.param(f"Deleted files:\n\n- `{OLD}`, the first client", id="lead-in"),
        pytest.param(f"## Removed\n\n- `{OLD}`", id="heading"),
        pytest.param(f"~~Retries are set in `{OLD}`.~~", id="struck-out"),
        pytest.param(f"`{OLD}` is gone.\n\nIts retries, in `{OLD}`, hid errors.", id="said-once"),
        pytest.param(f"`{OLD}` wurde gelöscht.", id="german"),
        pytest.param(f"`{OLD}` 已删除。", id="chinese"),
        pytest.param(f"`{OLD}` 已被清空。", id="chinese-emptied"),
    ],
)
def test_left_alone(store, text):
    citing(store, text).commit({OLD: None})
    assert drift(store) == []


def test_a_link_to_a_removed_file_is_reported_once(store):
    citing(store, f"See [the client](../{OLD}#L4) and [more](../never.md).").commit({OLD: None})
    found = [(each["rule"], OLD in each["message"]) for each in store.findings() if each["line"] == 8]
    assert found == [("dead-link", False), ("missing-path", True)]


def test_a_note_that_gives_both_names_is_left_alone(store):
    move(citing(store, f"`{OLD}` → `transfer.py`"), OLD, NEW)
    assert drift(store) == []


def test_records_and_links_between_notes_are_left_alone(store):
    citing(store, "See `invoices.md`.").commit({"memory/sessions/first.md": f"Edited `{OLD}`.\n"})
    store.commit({OLD: None, "memory/invoices.md": None})
    assert drift(store) == []


def test_a_chain_of_renames_ends_at_the_name_of_today(store):
    commit = move(citing(store, f"See `{OLD}`."), OLD, "src/shop/send.py")
    store.commit({"src/shop/send.py": None, NEW: CODE + "LIMIT = 3\n"})
    store.commit({"src/shop/send.py": "UNRELATED = True\n"})
    (finding,) = drift(store)
    assert finding["message"] == f"cites {OLD}, which was renamed in {commit[:10]} (2026-12-25) and is now {NEW}"
    assert finding["related"] == [NEW]


def test_a_chain_may_end_in_a_deletion_or_a_restored_file(store):
    move(citing(store, f"See `{OLD}`."), OLD, NEW)
    store.commit({NEW: None})
    assert [finding["related"] for finding in drift(store)] == [[]]
    store.commit({NEW: CODE})
    assert [finding["related"] for finding in drift(store)] == [[NEW]]


def test_a_file_that_moved_and_came_back_is_not_gone(store):
    move(citing(store, f"See `{OLD}`."), OLD, NEW)
    move(store, NEW, OLD)
    assert drift(store) == []


def test_a_move_outdates_the_whole_path_but_not_the_name(store):
    move(citing(store, f"See `upload.py`.\n\nSee `{OLD}`."), OLD, f"backend/{OLD}")
    assert [(finding["line"], finding["related"]) for finding in drift(store)] == [(10, [f"backend/{OLD}"])]


def test_a_note_begun_after_the_removal_is_held_only_to_whole_paths(store):
    store.commit({OLD: CODE})
    store.commit({OLD: None})
    store.commit({"memory/a.md": "The billing repo has `upload.py`.\n", "memory/b.md": f"See `{OLD}`.\n"})
    assert [finding["path"] for finding in drift(store)] == ["memory/b.md"]


def test_folders(store):
    files = {"jobs/mail/send.py": CODE, "jobs/mail/queue.py": "JOBS = []\n", "jobs/fax/dial.py": "TONE = 1\n"}
    citing(store, "Mail is sent from `jobs/mail/`.\n\nFaxes go out from `jobs/fax`.", files)
    store.git("mv", "jobs/mail", "post")
    store.commit({"jobs/fax/dial.py": None})
    assert [finding["related"] for finding in drift(store)] == [["post"], []]


def test_route_folders_in_brackets(store):
    page = "app/(shop)/[id]/+page.ts"
    citing(store, f"The cart (see `{page}`) loads twice.", {page: CODE}).commit({page: None})
    assert [page in message for message in messages(store)] == [True]


@pytest.mark.parametrize("cited", ["build/bundle.js", "build/"])
def test_a_path_that_git_now_ignores_may_still_be_on_disk(store, cited):
    citing(store, f"The build writes `{cited}`.", {"build/bundle.js": CODE})
    store.stage({"build/bundle.js": None, ".gitignore": "build/\n"})
    assert drift(store, "--staged") == []
    store.commit()
    assert drift(store) == []


def test_a_sparse_checkout_hides_files_without_removing_them(store):
    citing(store, f"See `{OLD}`.").commit({OLD: None})
    store.commit({OLD: CODE})
    store.git("sparse-checkout", "set", "memory")
    assert drift(store) == []


def test_a_shallow_clone_does_not_guess(store, tmp_path):
    citing(store, f"See `{OLD}`.").commit({OLD: None})
    assert drift(store.clone(tmp_path / "one", "--depth=1")) == []
    assert len(drift(store.clone(tmp_path / "two", "--depth=2"))) == 1


def test_a_removal_on_a_merged_branch(store):
    citing(store, f"See `{OLD}`.").git("switch", "-qc", "side")
    commit = move(store, OLD, NEW)
    store.git("switch", "-q", "main")
    store.commit({"README.md": "Shop\n"})
    store.git("merge", "-q", "--no-edit", "side")
    assert [commit[:10] in message and NEW in message for message in messages(store)] == [True]


def test_an_uncommitted_rename(store):
    citing(store, f"See `{OLD}`.").git("mv", OLD, NEW)
    assert messages(store) == [f"cites {OLD}, which was renamed in the work tree and is now {NEW}"]


def test_a_code_commit_is_told_which_topics_it_outdates_and_passes(store):
    citing(store, f"See `{OLD}`.\n\nSee `src/shop/cart.py`.").git("mv", OLD, NEW)
    store.stage({"src/shop/cart.py": None})
    result = store.run("memory-code-drift")
    assert result.code == 0
    assert f"{NOTE}:8: missing-path: cites {OLD}, which this change renames to {NEW}" in result.out
    assert f"{NOTE}:10: missing-path: cites src/shop/cart.py, which this change removes" in result.out


def test_a_commit_does_not_hear_of_earlier_drift(store):
    citing(store, f"See `{OLD}`.").commit({OLD: None})
    store.stage({"src/shop/cart.py": None})
    assert store.run("memory-code-drift").output == ""


def test_a_range_reports_what_it_removes(store):
    base = citing(store, f"See `{OLD}`.").commit()
    move(store, OLD, NEW)
    assert messages(store, "--since", base) == [f"cites {OLD}, which this change renames to {NEW}"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param(f"`{OLD}:40` and {OLD}.", "`lib/net/transfer.py:40` and lib/net/transfer.py.", id="every-mention"),
        pytest.param("Run `python ./src/shop/upload.py`.", "Run `python ./lib/net/transfer.py`.", id="dot-slash"),
        pytest.param(f"[code](../{OLD}#L4)", "[code](../lib/net/transfer.py#L4)", id="relative-link"),
        pytest.param("See `upload.py`.", "See `transfer.py`.", id="name-alone"),
        pytest.param("See `shop/upload.py`.", "See `lib/net/transfer.py`.", id="shortened"),
        pytest.param("See `src\\shop\\upload.py`.", "See `lib\\net\\transfer.py`.", id="backslashes"),
        pytest.param(f"<!-- memtend: ignore missing-path -->\nSee {OLD}.", None, id="silenced"),
        pytest.param(f"{OLD} was renamed.", None, id="says-so"),
    ],
)
def test_following_a_rename_changes_only_the_path(store, before, after):
    move(citing(store, before), OLD, "lib/net/transfer.py")
    store.write({NOTE: store.read(NOTE).replace("\n", "\r\n")})
    store.memtend("fix", "renames", "--apply")
    assert store.read(NOTE) == f"{UPLOADS}\n{after or before}\n".replace("\n", "\r\n")
    assert drift(store) == []


def test_a_rename_is_followed_only_on_request(store):
    move(citing(store, f"See `{OLD}`."), OLD, NEW)
    assert store.memtend("check", "--fix").code == 0
    assert store.status() == ""


def test_a_rename_can_be_followed_before_it_is_committed(store):
    citing(store, f"See `{OLD}`.").git("mv", OLD, NEW)
    assert f"{OLD} is now cited as {NEW}" in store.memtend("fix", "renames", "--apply").out
    assert store.read(NOTE).endswith(f"See `{NEW}`.\n")
