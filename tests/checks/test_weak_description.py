from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.checks.weak_description import weakness
from tests.support import INDEX, topic

RULE = "weak-description"
FACT = "- The brand typeface is licensed for screens.\n"


@pytest.mark.parametrize(
    ("name", "description", "fault"),
    [
        ("linting", "Assorted bits and pieces", "filler"),
        ("linting", "Context for the next session", "filler"),
        ("linting", "Don't forget this", "filler"),
        ("linting", "Keep in mind for later", "filler"),
        ("linting", "No details yet", "filler"),
        ("linting", "???", "filler"),
        ("linting", "TBD", "placeholder"),
        ("linting", "{{ what this covers }}", "placeholder"),
        ("linting", "TODO: describe this note properly", "placeholder"),
        ("linting", "Recorded by Maria on 4 March 2026", "provenance"),
        ("linting", "Entry created automatically during context compaction", "provenance"),
        ("linting", "Appended by the Windsurf extension", "provenance"),
        ("linting", "Pasted from a call with Ana on 9 Nov", "provenance"),
        ("linting", "Session of 2026-01-20", "provenance"),
        ("linting", "Note #7", "provenance"),
        ("linting", "Créé le 9 mai 2026", "provenance"),
        ("linting", "Key points", "vague"),
        ("linting", "Things I unearthed", "vague"),
        ("linting", "My adventures with linting", "vague"),
        ("healthchecks", "Notes on health checks", "name"),
        ("linting", "Noted by the triage agent, 2026-01-20", "provenance"),
        ("linting", "Hard-won lessons", "vague"),
        ("linting", "Marvellous tips", "vague"),
        ("linting", "Grumbles about linting", "vague"),
        ("graphql-errors", "Notes on GraphQL errors", "name"),
        ("rate-limits", "How rate limiting works", "name"),
        ("rate-limits", "rate_limits.md", "name"),
        ("db-backups", "Notes on database backups", "name"),
        ("auth-config", "Authentication configuration", "name"),
        ("never-force-push", "Never force-push", "name"),
        ("server-wartung", "Hinweise zur Serverwartung", "name"),
        ("despliegue", "Información sobre el despliegue", "name"),
        ("миграции", "Заметки о миграциях", "name"),
        ("缓存策略", "缓存策略相关的一些笔记", "name"),
        ("缓存策略", "由助手于2026年3月2日保存", "provenance"),
        ("テスト方針", "テスト方針に関するメモです", "name"),
        ("배포-절차", "배포 절차에 대한 메모", "name"),
    ],
)
def test_a_weak_line(name, description, fault):
    assert weakness(description, name) == fault


@pytest.mark.parametrize(
    ("name", "description"),
    [
        pytest.param("package-manager", "yarn", id="one telling word"),
        pytest.param("python-version", "3.12", id="a number"),
        pytest.param("kafka", "Notes on rebalancing storms", id="filler beside a subject"),
        pytest.param("force-push", "Never force-push", id="the name made a rule"),
        pytest.param("response-style", "Keep summaries short", id="a rule about writing"),
        pytest.param("style", "No comments in code", id="a ban on comments"),
        pytest.param("commit-style", "One-line summary, imperative mood", id="a rule that sounds like a template"),
        pytest.param("auth", "TODO: move to OIDC", id="a to-do with content"),
        pytest.param("api-client", "Auto-generated; never edit", id="generated code"),
        pytest.param("backups", "Backups are created automatically", id="the subject is what gets recorded"),
        pytest.param("uploads", "Uploads are stored in memory", id="memory as a place"),
        pytest.param("making-skills", "How to create Claude Code skills", id="an agent as the subject"),
        pytest.param("changelog", "One entry per change", id="a quantity"),
        pytest.param("traces", "Kept for 7 days", id="a duration"),
        pytest.param("docs", "Examples over details", id="a choice"),
        pytest.param("uploads", "Quotas on uploads", id="a subject before the name"),
        pytest.param("hygiene", "All related changes are committed", id="a standing passive"),
        pytest.param("audits", "Report findings before any changes", id="an order of work"),
        pytest.param("freeze", "Starts on 3 May", id="a date as the fact"),
        pytest.param("cart", "Stored in a session cookie", id="a session as a place"),
        pytest.param("builds", "Local by default", id="everyday words without filler"),
        pytest.param("release-notes", "Notes are optional", id="filler as the subject"),
        pytest.param("kafka", "Notes about rebalancing", id="about more than the name"),
        pytest.param("test", "Testcontainers", id="a word that only opens like the name"),
        pytest.param("datenbank", "Datenbanksicherung", id="a compound with a new half"),
        pytest.param("缓存策略", "写入后立即失效", id="Chinese"),
        pytest.param("テスト方針", "モックは使わない", id="Japanese"),
        pytest.param("배포-절차", "금요일 배포 금지", id="Korean"),
        pytest.param("النشر", "لا نشر يوم الجمعة", id="Arabic"),
        pytest.param("तैनाती", "शुक्रवार को तैनाती नहीं", id="Hindi"),
        pytest.param("การติดตั้ง", "ห้ามติดตั้งวันศุกร์", id="Thai"),
    ],
)
def test_a_line_that_tells_something(name, description):
    assert weakness(description, name) is None


@given(st.text(), st.text())
def test_a_specific_clause_fixes_any_line(description, name):
    assert weakness(f"Zstd quadruples throughput; {description}", name) is None


class Weak(NamedTuple):
    path: str
    line: int
    blocks: bool


def found(sandbox, *args):
    return [Weak(f["path"], f["line"], f["blocking"]) for f in sandbox.findings("--check", RULE, *args, rule=RULE)]


def listed(entry):
    return {"memory/MEMORY.md": f"{INDEX}{entry}\n"}


@pytest.mark.parametrize(
    ("name", "description", "blocks"),
    [
        pytest.param("fonts", "Font notes", True, id="filler blocks"),
        pytest.param("fonts", "Key points", False, id="a doubt does not"),
        pytest.param("Embed licensed fonts in printed bills", "Embed licensed fonts", False, id="a name that tells"),
    ],
)
def test_the_frontmatter_is_judged_even_if_the_entry_is_good(store, name, description, blocks):
    store.stage(
        listed("- [Fonts](fonts.md) — what may be embedded") | {"memory/fonts.md": topic(name, description, FACT)}
    )
    assert found(store, "--staged") == [Weak("memory/fonts.md", line=3, blocks=blocks)]


@pytest.mark.parametrize(
    ("entry", "is_weak"),
    [
        pytest.param("- [Fonts](fonts.md)", True, id="a bare link"),
        pytest.param("- [[fonts]] — misc notes", True, id="a filler hook"),
        pytest.param("- **Fonts**: see `fonts.md`", True, id="a label that is the name"),
        pytest.param("\n| File | About |\n|---|---|\n| [fonts](fonts.md) | TBD |", True, id="a placeholder cell"),
        pytest.param("- [Fonts](fonts.md) — what may be embedded", False, id="a hook"),
        pytest.param("- [Licences for embedded fonts](fonts.md)", False, id="a title that says more"),
        pytest.param("- **PDF licensing**: [fonts](fonts.md)", False, id="a label"),
        pytest.param("- [Fonts](fonts.md)\n  - Screens only", False, id="nested lines"),
        pytest.param("\n## Type\n\n- Print needs a licence.\n- See `fonts.md` for details", False, id="its section"),
        pytest.param("\nBefore embedding a typeface, read [fonts](fonts.md).", False, id="a sentence"),
        pytest.param("- [[fonts]]\n- [Fonts](fonts.md) — what may be embedded", False, id="a second entry"),
        pytest.param("", False, id="no entry is the orphan rule's business"),
    ],
)
@pytest.mark.parametrize("header", ["", "---\nname: fonts\n---\n"], ids=["no frontmatter", "no description"])
def test_without_a_description_the_entry_is_judged(store, entry, is_weak, header):
    store.stage(listed(entry) | {"memory/fonts.md": header + FACT})
    assert found(store, "--staged") == found(store) == [Weak("memory/fonts.md", line=1, blocks=True)] * is_weak


def test_a_change_to_the_index_alone_is_judged(store):
    store.commit(listed("- [Fonts](fonts.md) — what may be embedded") | {"memory/fonts.md": FACT})
    [finding] = store.stage(listed("- [Fonts](fonts.md) — notes")).findings("--staged", rule=RULE)
    assert finding["blocking"] is True
    assert finding["related"] == ["memory/MEMORY.md"]
    assert "memory/MEMORY.md:5" in finding["message"]


def test_an_old_weak_entry_does_not_block_a_change_to_the_index(store):
    store.commit(listed("- [Fonts](fonts.md)") | {"memory/fonts.md": FACT})
    store.append("memory/MEMORY.md", "\nBills go out monthly.\n").stage()
    assert found(store, "--staged") == [Weak("memory/fonts.md", line=1, blocks=False)]


def test_an_index_of_bare_links_is_reported_and_does_not_block(repo):
    names = "fonts tax refunds locales exports quotas themes webhooks".split()
    repo.commit({"MEMORY.md": "".join(f"- [{n}]({n}.md)\n" for n in names)} | {f"{n}.md": FACT for n in names})
    assert found(repo) == [Weak(f"{name}.md", line=1, blocks=False) for name in sorted(names)]


def test_a_layout_without_descriptions_is_not_judged(repo):
    config = '[[stores]]\nroot = "."\nlayout = "agent-memory-repo"\n'
    repo.commit({".memtend.toml": config, "MEMORY.md": "## Index\n\n- [[fonts]]\n", "fonts.md": FACT})
    assert found(repo) == []


def test_a_first_entry_for_an_old_orphan_does_not_block(store):
    store.commit({"memory/depots.md": "- Crates go by barge.\n"})
    store.append("memory/MEMORY.md", "- [Depots](depots.md)\n").stage()
    assert [finding["blocking"] for finding in store.findings("--staged", rule="weak-description")] == [False]
