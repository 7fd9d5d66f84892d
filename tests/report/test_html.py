"""`audit --format html`, in a real browser."""

import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.programs import program
from tests.support import FONTS, INDEX, UPLOADS, Sandbox, leaky_line, password, topic

EXPIRED = topic("uploads", "Why an upload retries once", "- The CDN drops a request.", fresh_until="2026-01-01")
ROTTEN = {
    "memory/uploads.md": EXPIRED,
    "memory/fonts.md": FONTS,
    "memory/MEMORY.md": INDEX + "- [Tax](tax.md) — how tax is rounded\n",
}


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a repo's report. Afterwards the page must have asked for nothing, and logged no error."""
    file = tmp_path / "report.html"
    pages, requests, complaints = [], set(), []

    def show(repo, *args, **options):
        result = repo.memtend("audit", "--format", "html", *args)
        assert result.code in (0, 1), result.output
        assert password() not in result.output
        assert str(tmp_path) not in result.out
        file.write_text(result.out, encoding="ascii")
        pages.append(page := browser.new_page(offline=True, **options))
        page.on("request", lambda request: requests.add(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.goto(file.as_uri())
        return page

    show.complaints = complaints
    yield show
    for page in pages:
        page.close()
    assert requests == {file.as_uri()}
    assert complaints == []


def listed(page):
    return sorted(page.locator(".task:visible summary b").all_inner_texts())


def test_a_healthy_store(show, store):
    page = show(store)
    assert page.inner_text("#verdict h2") == "Healthy"
    assert "4 of 200 lines" in page.inner_text(".budget")
    assert "nothing to do" in page.inner_text("#queue")


def test_a_store_that_needs_attention_names_its_reasons_and_no_secret(show, store):
    store.commit({**ROTTEN, "memory/invoices.md": store.read("memory/invoices.md") + leaky_line()})
    page = show(store)
    assert "It has 1 error and 1 warning." in page.inner_text("#verdict")
    assert page.locator("#rules b").all_inner_texts() == ["credential", "expired", "dead-index-link", "orphan"]
    assert page.inner_text(".task summary b") == "credential"
    assert store.memtend("audit", "--format", "html").code == 1


def test_an_index_past_its_budget(show, store):
    store.write({".memtend.toml": "[limits]\nindex_lines = 3\n"})
    assert "1 over" in show(store).inner_text(".budget")


def test_the_chart_counts_topics_by_age_with_the_stale_window_as_an_edge(show, repo):
    repo.commit({"memory/MEMORY.md": INDEX, "memory/a.md": "- One.\n", "memory/b.md": "- Two.\n"}, day="2024-05-01")
    repo.commit({"memory/c.md": "- Three.\n"}, day="2026-10-25")
    repo.commit({"memory/d.md": "- Four.\n"}, day="2026-10-26")
    repo.write({"memory/e.md": "- Five.\n", ".memtend.toml": "stale_after_days = 60\n"})
    bars = show(repo).locator(".ages li").all()
    drawn = {bar.locator("span").inner_text(): bar.locator("text").text_content() for bar in bars}
    assert {label: n for label, n in drawn.items() if n != "0"} == {
        "31–60": "1",
        "61–90": "1",
        "366+": "2",
        "unknown": "1",
    }
    assert [bar.get_attribute("class") for bar in bars[2:4]] == ["fresh", "stale"]
    heights = [bar.locator("rect").bounding_box()["height"] for bar in bars]
    assert heights[6] > heights[2] > heights[0]


def test_ages_are_unknown_outside_git(show, store):
    shutil.rmtree(store.root / ".git")
    assert "Unknown" in show(store).inner_text(".store")


def test_the_queue_filters(show, store):
    store.commit(ROTTEN)
    page = show(store)
    assert listed(page) == ["dead-index-link", "expired", "orphan"]
    page.fill("[name=words]", "FONTS orphan")
    assert listed(page) == ["orphan"]
    assert page.inner_text("#tally") == "1 of 3 tasks"
    page.press("[name=words]", "Enter")
    page.select_option("[name=priority]", "high")
    assert listed(page) == []
    page.click("text=Clear the filters")
    assert len(listed(page)) == 3
    page.select_option("[name=priority]", "high")
    assert listed(page) == ["expired"]
    page.click("#rules >> text=dead-index-link")
    assert listed(page) == ["dead-index-link"]
    page.click(".task:visible summary")
    assert "memtend refresh" in page.inner_text(".task:visible dl")


def test_a_long_queue_is_folded_but_searched_whole(show, store):
    store.commit({f"memory/note-{number:02}.md": f"- Fact {number}.\n" for number in range(60)})
    page = show(store)
    page.select_option("[name=rule]", "orphan")
    assert len(listed(page)) == 50
    page.click("text=Show all 60")
    assert len(listed(page)) == 60
    page.fill("[name=words]", "note-59")
    assert listed(page) == ["orphan"]


def test_without_scripts_every_task_shows(show, store):
    store.commit(ROTTEN)
    page = show(store, java_script_enabled=False)
    assert len(listed(page)) == 3
    assert page.is_visible("#filters") is False


def test_several_repos_of_one_name(show, store, tmp_path):
    first, second = (Sandbox.create(tmp_path / team / "notes").with_store() for team in ("shop", "bank"))
    first.commit(ROTTEN)
    second.commit({"memory/fonts.md": FONTS})
    page = show(store, store.root, first.root, second.root)
    rows = [row.split()[:2] for row in page.locator("#repos tbody tr").all_inner_texts()]
    assert rows == [["repo", "healthy"], ["shop/notes", "needs"], ["bank/notes", "healthy"]]
    assert page.locator(".budget:visible").count() == 0
    page.click("#stores >> text=shop/notes/memory")
    assert "5 of 200 lines" in page.inner_text(".budget:visible")
    page.select_option("[name=repo]", "bank/notes")
    assert listed(page) == ["orphan"]


def test_names_and_notes_stay_text(show, store, tmp_path):
    name = '"><img src=x onerror=alert(1)>{{ 7 * 7 }}\u202e.md'
    note = "- As of today the newest tag is `</code></script><iframe>` and it is v2.4.1. [until: 2026-01-01]\n"
    other = Sandbox.create(tmp_path / '"><img src=y>').with_store()
    other.commit({f"memory/{name}": FONTS, "memory/uploads.md": UPLOADS + note})
    page = show(store, store.root, other.root)
    assert page.locator("img, iframe, [onerror]").count() == 0
    assert page.locator("script").count() == 1
    page.select_option("[name=repo]", other.root.name)
    assert name.replace("\u202e", "\\u202e") in page.inner_text("#queue")
    assert "</script><iframe>" in page.inner_text("#queue")


def test_the_policy_would_stop_markup_that_got_in(show, store):
    page = show(store)
    ran = page.evaluate("""() => {
        const script = document.createElement("script");
        script.textContent = "window.ran = true";
        document.body.append(script);
        return window.ran === true;
    }""")
    assert not ran
    assert "Content Security Policy" in show.complaints.pop()


def test_it_follows_the_colour_scheme_and_fits_a_phone(show, store):
    store.commit({**ROTTEN, f"memory/{'long' * 40}.md": "- Refunds need two approvers.\n"})
    brightness = "Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])"
    light, dark = (show(store, color_scheme=s, viewport={"width": 360, "height": 700}) for s in ("light", "dark"))
    assert light.evaluate(brightness) > 200 > 50 > dark.evaluate(brightness)
    assert light.evaluate("document.documentElement.scrollWidth") == 360


def test_the_page_leads_with_what_is_false_then_due_and_hides_unused_panels(store):
    store.append("memory/uploads.md", "- It is in `src/send.py`.\n- Deploys are frozen [until: 2026-03-01]\n")
    store.write({"memory/invoices.md": topic("bills", "Rounding rules", "- Per line.", last_reviewed="2025-01-01")})
    store.commit({"src/send.py": "pass\n"})
    removal = store.commit({"src/send.py": None})
    text = store.memtend("audit", "--format", "html").out
    assert (
        text.index("No longer true") < text.index(removal[:10]) < text.index('id="due"') < text.index("Topics by age")
    )
    assert "An expiry" not in text
    leads = re.findall(r'lead">\s*<h2>(.*) <small>(\d+)', text)
    assert leads == [
        ("No longer true", "1"),
        ("These block a check of all files, and any commit that adds them", "1"),
        ("Due", "1"),
    ]
    assert "Findings: 1 no longer true, 1 blocking, 1 due." in store.memtend("audit").out
