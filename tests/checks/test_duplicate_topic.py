from collections import defaultdict
from typing import NamedTuple

import pytest

from memtend.checks.duplicate_topic.overlap import Corpus
from tests.support import leaky_line, password, topic

CHECK = "duplicate-topic"
ORIGINAL, NEW = "memory/thumbnails.md", "memory/sideways-previews.md"
THUMBNAILS = (
    "Phones store portrait photos unrotated, with an EXIF orientation tag. `make_thumbnail` in `media/resize.py` "
    "strips metadata, so it must call `exif_transpose` first, or the preview comes out sideways.\n\n"
    "Animated GIFs keep only their first frame."
)
REWORDED = (
    "A portrait photo from a phone shows sideways when its EXIF orientation is lost. Call `exif_transpose` before "
    "`make_thumbnail` (resize.py) strips the metadata."
)
LOOSE = (
    "Customers complained that portrait photos from a phone appear sideways in the gallery. The EXIF orientation "
    "gets lost, so rotate the pixels upright ahead of `make_thumbnail`, which strips metadata. Tablets suffer too."
)
PARTLY = f"{LOOSE} Support saw forty tickets last spring."
NEAR_MISS = (
    "`make_thumbnail` in `media/resize.py` decodes the whole photo, so a panorama exhausts the worker's RAM. "
    "Reject anything above forty megapixels at the gateway."
)


def new_topic(body=REWORDED, name="sideways-previews", **extra):
    return topic(name, "Portrait photos need their EXIF orientation applied", body, **extra)


@pytest.fixture
def photos(store):
    store.commit({ORIGINAL: topic("Photo thumbnails", "Why portrait previews come out sideways", THUMBNAILS)})
    return store


class Pair(NamedTuple):
    path: str
    original: str
    blocks: bool


def found(sandbox, *args, rule=CHECK):
    findings = sandbox.findings("--check", CHECK, *args, rule=rule)
    return [Pair(finding["path"], *finding["related"], finding["blocking"]) for finding in findings]


@pytest.mark.parametrize("body", [THUMBNAILS, REWORDED, LOOSE], ids=["copied", "reworded", "told anew"])
def test_the_same_ground_is_stopped_and_the_original_named(photos, body):
    assert found(photos.stage({NEW: new_topic(body)}), "--staged") == [Pair(NEW, ORIGINAL, blocks=True)]


def test_the_finding_gives_the_evidence_and_a_way_out_that_works(photos):
    [finding] = photos.stage({NEW: new_topic()}).findings("--staged", rule=CHECK)
    assert "it says “`make_thumbnail` in `media/resize.py` strips metadata, so it must" in finding["message"]
    assert "exif_transpose" in finding["message"].partition("both speak of")[2]
    assert "`separate_from: [thumbnails]`" in finding["hint"]
    assert found(photos.stage({NEW: new_topic(separate_from="[thumbnails]")}), "--staged") == []


def test_other_facts_about_the_same_code_pass(photos):
    photos.stage({NEW: topic("panoramas", "Huge photos crash the thumbnail worker", NEAR_MISS)})
    assert found(photos, "--staged") == []


@pytest.mark.parametrize("name", ["Photo thumbnails", "thumbnails.md", ORIGINAL, '"[[Thumbnails]]"'])
def test_separate_from_takes_any_name(photos, name):
    photos.stage({NEW: new_topic(separate_from=f"[{name}]")})
    assert found(photos, "--staged") == found(photos) == []


def test_separate_from_holds_from_the_other_side(photos):
    photos.commit({ORIGINAL: topic("thumbnails", "Sideways previews", THUMBNAILS, separate_from="sideways-previews")})
    assert found(photos.stage({NEW: new_topic()}), "--staged") == []


def test_separate_from_excuses_only_the_topic_that_it_names(photos):
    assert found(photos.stage({NEW: new_topic(separate_from="[uploads]")}), "--staged") == [
        Pair(NEW, ORIGINAL, blocks=True)
    ]


def test_without_frontmatter_the_way_out_is_a_comment(photos):
    comment = "<!-- memtend: ignore duplicate-topic -->"
    [finding] = photos.stage({NEW: THUMBNAILS}).findings("--staged", rule=CHECK)
    assert comment in finding["hint"]
    photos.stage({NEW: f"{THUMBNAILS}\n\n{comment}\n"})
    assert found(photos, "--staged") == found(photos) == []


def test_a_comment_in_the_shorter_named_copy_does_not_move_the_finding_to_the_original(photos):
    photos.commit({ORIGINAL: THUMBNAILS, "memory/a.md": f"{THUMBNAILS}\n\n<!-- memtend: ignore duplicate-topic -->\n"})
    assert found(photos) == []


def test_extending_is_never_questioned(photos):
    assert found(photos.append("memory/uploads.md", THUMBNAILS * 3).stage(), "--staged") == []


def test_renaming_one_of_an_old_pair_is_never_questioned(photos):
    photos.commit({NEW: new_topic()})
    assert found(photos.stage({NEW: None, "memory/exif.md": new_topic()}), "--staged") == []


def test_a_record_is_neither_a_duplicate_nor_an_original(photos):
    photos.commit({"memory/sessions/monday.md": NEAR_MISS})
    photos.stage({"memory/archive/old.md": THUMBNAILS, NEW: NEAR_MISS})
    assert found(photos, "--staged") == found(photos) == []


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        pytest.param(LOOSE, [], id="a follow-up passes"),
        pytest.param(THUMBNAILS, [Pair(NEW, ORIGINAL, blocks=True)], id="a copy"),
    ],
)
def test_a_topic_that_links_to_its_look_alike(photos, body, expected):
    assert found(photos.stage({NEW: new_topic(f"{body} See [[thumbnails]].")}), "--staged") == expected


def test_an_author_who_edits_the_look_alike_too_is_only_told_now_and_later(photos):
    photos.stage({NEW: topic("gallery", "Portrait previews come out sideways", PARTLY)})
    assert found(photos, "--staged") == [Pair(NEW, ORIGINAL, blocks=True)]
    photos.append(ORIGINAL, "\nSVG is refused.\n").stage()
    assert found(photos, "--staged") == [Pair(NEW, ORIGINAL, blocks=False)]
    photos.commit()
    assert [blocks for *_, blocks in found(photos)] == [False]


def test_what_would_block_a_whole_store_run_blocks_its_commit(photos):
    photos.append(ORIGINAL, "\nSVG is refused.\n").stage({NEW: new_topic()})
    assert found(photos, "--staged") == found(photos) == [Pair(NEW, ORIGINAL, blocks=True)]


@pytest.mark.parametrize(
    ("summary", "blocks"), [("Portrait previews come out sideways", True), ("Phone EXIF tags", False)]
)
def test_descriptions_that_agree_tip_the_balance(photos, summary, blocks):
    photos.stage({NEW: topic("gallery", summary, PARTLY + " Scanners and webcams behave.")})
    assert (Pair(NEW, ORIGINAL, blocks=True) in found(photos, "--staged")) is blocks


def test_one_stock_sentence_does_not_make_two_small_topics_one(store):
    sentence = "Ask the platform team in their channel before changing production quotas or regions."
    store.commit({"memory/kafka.md": topic("kafka", "Brokers", sentence)})
    store.stage({"memory/redis.md": topic("redis", "Eviction", sentence)})
    assert found(store, "--staged") == found(store) == []


@pytest.mark.parametrize("link", ["- [{0}]({0}.md)", "[[{0}]]"], ids=["links", "wikilinks"])
def test_a_list_of_related_notes_is_no_shared_ground(store, link):
    names = "oven-timers flour-orders till-codes rota-swaps van-routes allergen-labels price-tags bin-days".split()
    related = "\n".join(map(link.format, names))
    store.commit({"memory/yeast.md": f"Keep yeast cold.\n\n{related}\n"})
    store.stage({"memory/salt.md": f"Weigh salt twice.\n\n{related}\n"})
    assert found(store, "--staged") == found(store) == []


def test_only_one_of_a_pair_is_flagged_however_the_files_are_chosen(photos):
    photos.stage({"memory/thumbnails-2.md": photos.read(ORIGINAL)}).commit()
    pair = [Pair("memory/thumbnails-2.md", ORIGINAL, blocks=True)]
    assert found(photos) == pair
    assert found(photos, "memory/thumbnails-2.md") == pair
    assert found(photos, ORIGINAL) == []


def test_of_two_added_together_one_is_stopped(store):
    store.stage({ORIGINAL: THUMBNAILS, NEW: THUMBNAILS})
    assert found(store, "--staged") == [Pair(NEW, ORIGINAL, blocks=True)]


def test_many_copies_do_not_make_their_words_common(photos):
    copies = {f"memory/copy-{letter}{letter}-of-thumbnails.md": photos.read(ORIGINAL) for letter in "bcdefghjk"}
    photos.commit(copies)
    assert {path for path, *_ in found(photos)} == set(copies)


RUNBOOK = (
    "Drain the {0} queue, pause the {0} scheduler, snapshot the volume, then roll the {0} pods one zone at a time "
    "and watch the latency dashboard."
)


@pytest.mark.parametrize(
    ("first", "second", "subjects", "is_series"),
    [
        pytest.param("rollout-v2", "rollout-v3", ("main", "main"), True, id="one per version"),
        pytest.param("SHOP-118-fix", "SHOP-240-review", ("main", "main"), True, id="one per ticket"),
        pytest.param("billing-runbook", "search-runbook", ("billing", "search"), True, id="one per service"),
        pytest.param("billing/runbook", "search/runbook", ("billing", "search"), True, id="one per folder"),
        pytest.param("rollout-steps", "rollout-howto", ("main", "main"), False, id="two words for one thing"),
        pytest.param("e2e-rollout", "k8s-restart", ("main", "main"), False, id="digits that count nothing"),
    ],
)
def test_a_series_is_no_duplicate(store, first, second, subjects, is_series):
    store.commit({f"memory/{first}.md": RUNBOOK.format(subjects[0])})
    store.stage({f"memory/{second}.md": RUNBOOK.format(subjects[1])})
    assert len(found(store, "--staged")) == len(found(store)) == (0 if is_series else 1)


@pytest.mark.parametrize(
    ("description", "is_duplicate"),
    [pytest.param("Renewing expired certificates", False), pytest.param("Roll pods by zone, queue drained", True)],
)
def test_shared_phrasing_counts_only_with_a_shared_subject(store, description, is_duplicate):
    body = RUNBOOK.format("main")
    store.commit({"memory/restarts.md": topic("restarts", "Restarting safely", body)})
    own = "Certificates expire yearly. Renew them in the vault console, export the chain and notify mobile partners."
    store.stage({"memory/tls.md": topic("tls", description, f"{own} {body}")})
    assert len(found(store, "--staged")) == is_duplicate


def corpus_of(profiles):
    topics, holders = [profile.split() for profile in profiles], defaultdict(list)
    for position, terms in enumerate(topics):
        for term in terms:
            holders[term].append(position)
    return Corpus(topics.__getitem__, holders, [len(terms) for terms in topics])


def test_a_long_topic_does_not_swallow_a_short_one_in_the_projects_vocabulary():
    common = [f"common{number}" for number in range(60)]
    others = [" ".join([*common[start::3], f"own{start}-{n}"]) for start in range(3) for n in range(4)]
    long = " ".join([*common, *(f"rare{number}" for number in range(100))])
    corpus = corpus_of([" ".join(common[:20]), " ".join(long.split()[-20:]), long, *others])
    in_vocabulary, in_substance = corpus.overlap(0, 2), corpus.overlap(1, 2)
    assert in_vocabulary.share == in_substance.share == 1
    assert in_vocabulary.excess < 0.15
    assert in_substance.excess == 1


def test_a_large_store_yields_a_few_candidates_with_the_original_first():
    profiles = [" ".join(f"w{(number * step) % 997}" for step in range(1, 30)) for number in range(1, 900)]
    candidates = corpus_of([*profiles, profiles[412]]).candidates(len(profiles))
    assert candidates[0] == 412
    assert len(candidates) <= 12


@pytest.mark.parametrize(
    ("original", "again", "other"),
    [
        pytest.param(
            "退款必须原路退回，超过九十天的订单需要财务人工审批，优惠券不退。",
            "订单超过九十天，退款需要财务人工审批；退款一律原路退回。",
            "订单导出使用异步任务，文件保留七天，下载链接只能打开一次。",
            id="Chinese",
        ),
        pytest.param(
            "返金は元の決済方法に戻す。九十日を超えた注文は経理の承認が必要で、クーポンは返さない。",
            "注文から九十日を超えた返金には経理の承認が必要です。元の決済方法へ戻します。",
            "注文のエクスポートは非同期ジョブで行い、ファイルは七日間保存する。",
            id="Japanese",
        ),
    ],
)
def test_text_without_spaces(store, original, again, other):
    store.commit({"memory/refunds.md": original})
    store.stage({"memory/late.md": again, "memory/exports.md": other})
    assert found(store, "--staged") == [Pair("memory/late.md", "memory/refunds.md", blocks=True)]


def test_a_layouts_fixed_notice_is_no_shared_ground(repo):
    notice = "The repository is authoritative. Verify every remembered claim against\ncurrent source before acting."
    files = {
        f"projects/shop/memory/{name}.md": topic(name, fact, f"{notice}\n\n- {fact}")
        for name, fact in {"tax": "Verify VAT", "fonts": "Verify licences"}.items()
    }
    repo.commit({"workspace.yaml": "", "projects/shop/memory/MEMORY.md": "- [tax](tax.md) - VAT\n", **files})
    assert found(repo) == []


def test_a_shared_credential_is_never_evidence(photos):
    photos.append(ORIGINAL, leaky_line()).commit()
    result = photos.stage({NEW: new_topic(REWORDED + "\n" + leaky_line())}).memtend(
        "check", "--staged", "--check", CHECK
    )
    assert result.code == 1
    assert password().lower() not in result.output.lower()


def card(header, fact):
    return f"---\n{header}\n---\n\n{fact}\n"


@pytest.mark.parametrize(
    ("folder", "old", "new", "clashes"),
    [
        pytest.param("memory", ("a", "id: 7"), ("b", "id: 7"), True, id="an id"),
        pytest.param("memory", ("a", "name: Tax rules"), ("b", "name: tax-rules"), True, id="a name in one folder"),
        pytest.param("memory", ("a", "name: tax"), ("b", "aliases: [vat, tax]"), True, id="an alias"),
        pytest.param("memory", ("a", "name: tax"), ("b", "contradicts: [tax]"), True, id="declared"),
        pytest.param("memory", ("x/notes", "name: notes"), ("y/notes", "name: notes"), False, id="two folders"),
        pytest.param("memory", ("a", "topic: tax"), ("b", "topic: tax"), False, id="topic as a category"),
        pytest.param("memory", ("a", "name: tax"), ("b", "name: tax\nseparate_from: a"), False, id="kept separate"),
        pytest.param("memory", ("a", "name: tax"), ("b", "contradicts: [gone]"), False, id="other-topic-gone"),
        pytest.param("memory/cards", ("a", "topic: tax"), ("b", "topic: tax"), True, id="Brigade: a topic"),
        pytest.param("memory/cards", ("x/tax", "id: 1"), ("y/tax", "id: 2"), True, id="Brigade: a stem"),
        pytest.param("memory/cards", ("tax", "id: 1"), ("b", 'aliases: ["tax"]'), True, id="Brigade: alias and stem"),
        pytest.param("memory/cards", ("a", "id: 1\ncard_id: 5"), ("b", "id: 5"), True, id="Brigade: a second id"),
        pytest.param("memory/cards", ("tax", "topic: tax"), ("b", "topic: vat"), False, id="Brigade: its own names"),
    ],
)
def test_two_topics_with_one_identity(repo, folder, old, new, clashes):
    index = "MEMORY.md" if folder == "memory/cards" else "memory/MEMORY.md"
    first, second = f"{folder}/{old[0]}.md", f"{folder}/{new[0]}.md"
    repo.commit({index: "# Memory\n", first: card(old[1], "Books carry no VAT.")})
    repo.stage({second: card(new[1], "Shipping is taxed.")})
    assert found(repo, "--staged", rule="contradictory") == [Pair(second, first, blocks=True)] * clashes
    assert len(found(repo, rule="contradictory")) == clashes


@pytest.mark.parametrize(("between", "blocks"), [("\n\n", False), (" ", True)], ids=["scattered", "in one place"])
def test_one_sentence_is_blocked_only_by_a_paragraph_that_says_it(store, between, blocks):
    parts = [
        "The skipper builds Harbourmaster alone, and lives by the sea.",
        "She has used Alembic for schema revisions.",
        "Terse answers, small diffs and numbered questions suit her best.",
    ]
    store.commit({ORIGINAL: topic("skipper", "Who the user is and what she prefers", between.join(parts))})
    short = topic("revisions", "Where Alembic schema revisions live", "Revisions live in `harbourmaster/revisions`.")
    assert found(store.stage({NEW: short}), "--staged") == [Pair(NEW, ORIGINAL, blocks)]
