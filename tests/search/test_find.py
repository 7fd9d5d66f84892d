from datetime import date

import pytest

from memtend.gate.snapshot import of_work_tree
from memtend.search.ranking import answer
from memtend.stores.workspace import workspace_of
from tests.support import INDEX, Sandbox, leaky_line, password, topic

BAKERY = {
    "oven-booking": (
        "Two batches can claim one oven unless the slot row is locked",
        "`reserve_slot` reads the calendar and then inserts, so parallel requests double-book an oven.\n\n"
        "Take the row lock with `SELECT … FOR UPDATE` before reading.",
    ),
    "allergen-labels": (
        "Labels list allergens in bold, from the recipe tree",
        "Sub-recipes count: a praline filling brings nuts into a plain bun.\n\n"
        "The label printer drops bold text unless the font is embedded.",
    ),
    "delivery-routes": (
        "Vans are routed by postcode, with schools first",
        "Schools need their bread before seven. The route solver times out above ninety stops, so split by depot.",
    ),
    "flour-prices": (
        "Supplier prices arrive as a weekly CSV in Latin-1",
        "Reading the mill's file as UTF-8 raises `UnicodeDecodeError`. Prices are per 25 kg sack, not per kilo.",
    ),
    "till-sync": (
        "Tills work offline and replay their sales later",
        "Each sale carries an idempotency key, so a replayed sale is not counted twice.\n\n"
        "A till with a wrong clock gets HTTP 409 from `api/sales_upload.py`.",
    ),
    "test-database": (
        "Integration tests need the seeded Postgres container",
        "Run `make seed` first, or tests fail with a missing relation. Never point the tests at staging.",
    ),
    "standing-orders": (
        "Cafés' standing orders skip public holidays",
        "Orders are generated at midnight for the next day. A paused customer keeps the order but gets no delivery.",
    ),
    "refunds": ("Only a manager may refund a card sale", "A refund goes back to the same card. Vouchers never expire."),
    "huiyuan": ("会员积分在退款时要扣回", "积分按实付金额计算，生日当天双倍。"),
    "zaiko": ("在庫は閉店後に棚卸しする", "バターの在庫が足りないときは自動で発注される。"),
}


@pytest.fixture
def bakery(repo):
    index = "".join(f"- [{name}]({name}.md) — {description}\n" for name, (description, _) in BAKERY.items())
    topics = {f"memory/{name}.md": topic(name, *texts) for name, texts in BAKERY.items()}
    repo.commit({"memory/MEMORY.md": index, **topics})
    return repo


def ask(sandbox, question, *args):
    return sandbox.memtend("find", question, "--json", *args).json


def paths(reply):
    return [result["path"] for result in reply["results"]]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Two bakers were given the same oven slot. What prevents double booking?", "oven-booking"),
        ("Why does the bun's label mention nuts when its recipe has none?", "allergen-labels"),
        ("The solver keeps timing out on a day with many stops", "delivery-routes"),
        ("UnicodeDecodeError while importing the supplier's price file", "flour-prices"),
        ("One till gets a 409 on every upload", "till-sync"),
        ("Could sales be counted twice after a till was offline?", "till-sync"),
        ("Integration tests fail, saying that a relation is missing", "test-database"),
        ("Does a cafe get its order on a public holiday?", "standing-orders"),
        ("reserveSlot", "oven-booking"),
        ("sales_upload.py", "till-sync"),
        ("vouchers", "refunds"),
        ("退款以后会员积分怎么处理？", "huiyuan"),
        ("バターの在庫が足りないとどうなりますか", "zaiko"),
    ],
)
def test_the_answer_comes_first(bakery, question, answer):
    reply = ask(bakery, question)
    assert paths(reply)[0] == f"memory/{answer}.md"
    assert reply["confident"] is True
    assert reply["message"] == ""


@pytest.mark.parametrize(
    ("question", "lacking"),
    [
        ("How do I calibrate the oven thermostat?", "calibrate"),
        ("Which insurer covers the vans?", "insurer"),
        ("How do I rotate the Postgres backup encryption?", "backup"),
    ],
)
def test_a_thin_match_says_so(bakery, question, lacking):
    result = bakery.memtend("find", question)
    assert result.code == 0
    assert ask(bakery, question)["confident"] is False
    assert "thin" in result.out.splitlines()[0]
    assert lacking in result.out.splitlines()[0]
    assert "words, not meanings" in result.out


@pytest.mark.parametrize(("word", "confident"), [("tomorrow", True), ("Zettle", False)])
def test_lacking_a_name_counts_against_a_match(bakery, word, confident):
    assert ask(bakery, f"Will a manager refund with {word}?")["confident"] is confident


@pytest.mark.parametrize(("gap", "confident"), [(" ", True), ("\n\n", False)], ids=["together", "scattered"])
def test_words_in_one_paragraph_count_for_more(bakery, gap, confident):
    filling = " ".join(f"step{number}" for number in range(70))
    bakery.stage({"memory/cellar.md": f"Descale{gap}the boiler{gap}with vinegar.\n\n{filling}\n"})
    assert ask(bakery, "descale boiler vinegar weekly monthly")["confident"] is confident


def test_a_large_store_is_narrowed_down_without_losing_the_answer(store):
    crowd = {f"memory/shelf-{n}.md": f"Shelf {n} holds trays, and is wiped when trays leak.\n" for n in range(320)}
    store.stage(crowd | {"memory/wobble.md": "Wedge a coaster under a wobbling shelf.\n", "memory/zinc.md": b"\0"})
    store.append("memory/MEMORY.md", "- [Shelf](shelf-319.md) — where the marzipan is\n")
    for question, path in {"Why do trays wobble on a shelf?": "wobble", "marzipan trays": "shelf-319"}.items():
        assert ask(store, question)["results"][0]["path"] == f"memory/{path}.md"
    assert "memory/zinc.md" in store.memtend("find", "trays").output


@pytest.mark.parametrize(("question", "says"), [("payroll", "Nothing matches in 11"), ("how is it?", "no word")])
def test_no_match_exits_1(bakery, question, says):
    result, reply = bakery.memtend("find", question), ask(bakery, question)
    assert result.code == 1
    assert reply["confident"] is False
    assert reply["results"] == []
    assert says in result.out


def test_matching_lines_have_their_numbers(bakery):
    [best, *_] = ask(bakery, "wrong clock")["results"]
    assert best["lines"] == [
        {"line": 8, "text": "A till with a wrong clock gets HTTP 409 from `api/sales_upload.py`.", "expired": False}
    ]


def test_a_long_line_is_cut_around_the_match(store):
    store.append("memory/uploads.md", "- " + "Some more prose. " * 40 + "Mind the zeppelin. " + "And more. " * 40)
    [line] = ask(store, "zeppelin")["results"][0]["lines"]
    assert "zeppelin" in line["text"]
    assert len(line["text"]) <= 160


def test_repetition_does_not_beat_a_description(bakery):
    bakery.write({"memory/diary-of-chores.md": "The manager came by and we chatted over coffee for ages. " * 200})
    assert paths(ask(bakery, "manager refund"))[0] == "memory/refunds.md"


def test_a_description_outweighs_prose(store):
    store.write({"memory/a.md": topic("a", "Heron sizes", "Zinc roofs."), "memory/b.md": topic("b", "Zinc", "Roofs.")})
    assert paths(ask(store, "zinc")) == ["memory/b.md", "memory/a.md"]


def test_an_entry_speaks_for_its_topic_and_a_fact_for_the_index(store):
    index = INDEX + "- [Fonts](fonts.md) — embedding licences\n\nThe office closes at noon.\n"
    store.write({"memory/MEMORY.md": index, "memory/fonts.md": "Screens only.\n"})
    assert paths(ask(store, "embedding")) == ["memory/fonts.md"]
    assert paths(ask(store, "office")) == ["memory/MEMORY.md"]


@pytest.mark.parametrize(
    ("path", "extra", "marks"),
    [
        pytest.param("memory/yeast.md", {}, [], id="fresh"),
        pytest.param("memory/yeast.md", {"fresh_until": "2026-01-01"}, ["expired"], id="expired"),
        pytest.param("memory/yeast.md", {"last_reviewed": "2025-01-01"}, ["stale"], id="stale"),
        pytest.param("memory/archive/yeast.md", {}, ["record"], id="a record"),
    ],
)
def test_marks(store, path, extra, marks):
    store.commit({path: topic("yeast", "Keep it cold", "It dies above forty degrees.", **extra)})
    [result] = ask(store, "yeast")["results"]
    assert [mark for mark in ("expired", "stale", "record") if result[mark]] == marks
    heading = store.memtend("find", "yeast").out.splitlines()[0]
    assert [mark for mark in ("expired", "stale", "record") if f"[{mark}" in heading] == marks


def test_a_topic_untouched_in_git_for_long_is_stale(store):
    assert ask(store, "CDN", "--today", "2028-01-01")["results"][0]["stale"]


def test_an_expired_fact_marks_its_line_and_not_the_topic(store):
    store.append("memory/uploads.md", "- The CDN is frozen [until: 2026-03-01]\n")
    [result] = ask(store, "CDN")["results"]
    assert result["expired"] is False
    assert [line["expired"] for line in result["lines"]] == [False, True]


def test_several_repos_are_ranked_together(bakery, tmp_path):
    shop = Sandbox.create(tmp_path / "shop").with_store()
    repos = "--repo", ".", "--repo", shop.root, "--repo", "memory"
    results = ask(bakery, "CDN deploy vouchers", *repos)["results"]
    assert [(result["repo"], result["path"]) for result in results] == [
        (shop.root.as_posix(), "memory/uploads.md"),
        (bakery.root.as_posix(), "memory/refunds.md"),
    ]
    assert bakery.memtend("find", "CDN", *repos).out.startswith(f"{shop.root.as_posix()}/memory/uploads.md\n")


def test_of_equal_matches_the_earlier_scope_comes_first(store, tmp_path):
    copy = store.clone(tmp_path / "copy")
    scopes = [(label, of_work_tree(workspace_of(box.root))) for label, box in (("project", store), ("user", copy))]
    assert [result.note.scope for result in answer("CDN", scopes, date(2026, 12, 25), 5).results] == ["project", "user"]


def test_paths_open_from_the_current_folder(store):
    assert store.memtend("find", "CDN", cwd="memory").out.startswith("uploads.md\n")


def test_a_credential_is_shown_neither_from_a_note_nor_from_the_question(store):
    store.append("memory/uploads.md", leaky_line())
    result = store.memtend("find", f"why do sporadic nightly cron imports reject {leaky_line()}")
    assert "db.shop.internal" in result.out
    assert password().lower() not in result.output.lower()
    assert paths(ask(store, password())) == []


def test_a_note_cannot_act_on_the_terminal(store):
    store.append("memory/uploads.md", "- zeppelin \x1b[2J\n")
    assert "zeppelin \\x1b[2J" in store.memtend("find", "zeppelin").out


def test_a_file_that_could_not_be_searched_is_named(store):
    store.write({"memory/broken.md": b"\x00\x01\x02\xff"})
    assert "memory/broken.md" in store.memtend("find", "zeppelin").out


@pytest.mark.parametrize(
    ("args", "says"),
    [
        pytest.param([" "], "empty", id="no question"),
        pytest.param(["CDN", "--limit", "0"], "--limit", id="no room"),
        pytest.param(["CDN", "--repo", "nowhere"], "no such file", id="a missing repo"),
        pytest.param(["CDN", "--repo", ".", "--repo", "../empty"], "no memory store", id="a repo without a store"),
    ],
)
def test_bad_input_exits_2(store, tmp_path, args, says):
    Sandbox.create(tmp_path / "empty")
    result = store.memtend("find", *args)
    assert result.code == 2
    assert says in result.err


def test_instruction_files_and_skills_are_searched_beside_the_topics(store):
    skill = topic("kilns", "Use when firing a kiln", "Let the glaze dry through `dry_glaze()` overnight.")
    files = {"AGENTS.md": "- Rebuild the beacon after changing a lens.\n", ".claude/skills/kilns/SKILL.md": skill}
    store.commit({"glaze.py": "def dry_glaze():\n    pass\n", **files})
    store.commit({"glaze.py": "A = 1\n"})

    def best(question):
        return store.memtend("find", question, "--json").json["results"][0]

    assert best("rebuild beacon")["path"] == "AGENTS.md"
    assert best("upload retries")["path"] == "memory/uploads.md"
    found = best("glaze overnight")
    assert found["path"] == ".claude/skills/kilns/SKILL.md"
    assert [(caveat["rule"], caveat["line"]) for caveat in found["caveats"]] == [("missing-name", 6)]
