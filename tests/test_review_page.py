"""review.html in a real browser."""

import csv
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import owlembed
from owlembed.review.briefing import brief
from owlembed.review.page.document import page_html
from tests.garden import HOSTILE, findings, garden
from tests.helpers import T

QUIET = (
    "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET.split())


@pytest.fixture
def visit(browser):
    """Opens a file in a new tab of one browser profile. A script error or a request fails the test."""
    context, faults = browser.new_context(offline=True), []
    context.set_default_timeout(20_000)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda message: faults.append(message.text))
    context.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))

    def open_file(path="review.html"):
        page = context.new_page()
        page.goto(Path(path).resolve().as_uri())
        return page

    yield open_file
    context.close()
    assert not faults


def write_page(part=slice(None)):
    ontology = garden()
    rows = findings(ontology)
    Path("review.html").write_text(page_html(brief(rows[part], ontology), ontology), encoding="utf-8")
    return [row.id for row in rows]


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def save(page, who="first curator", folder="."):
    press(page, "Control+s")
    page.get_by_label("Your name").fill(who)
    with page.expect_download() as saving:
        press(page, "Enter")
    path = Path(folder, saving.value.suggested_filename)
    saving.value.save_as(path)
    return path


def saved(page):
    with save(page).open(encoding="utf-8-sig", newline="") as file:
        return {
            row["id"]: (row["decision"], row["correction"], row["reason"]) for row in csv.DictReader(file)
        }


def test_a_row_shows_its_whole_briefing(visit):
    write_page()
    card = visit().get_by_role("article")
    expect(card.get_by_role("heading", level=2)).to_have_text("quince is a kind of pome.")
    expect(card.get_by_role("link", name="pome").first).to_have_attribute("href", T + "pome")
    expect(card.locator("mark.for")).to_have_text(["papery core", "papery core"])
    expect(card.locator("mark.against")).to_have_text(["hard"])
    expect(card.locator(".drawing .redundant .node")).to_have_text("fruit")
    expect(card.locator("section.against li")).to_have_text(["its definition does not call it fleshy"])
    expect(card.get_by_role("button", name="quince is a kind of berry.")).to_be_visible()


def test_every_decision_from_the_keyboard(visit):
    ids, page = write_page(), visit()
    press(page, "1 r u w")
    page.keyboard.type('=a "drupe", 梁')
    press(page, "Enter a x c")
    expect(page.locator("#correction")).to_have_value("medlar SubClassOf pome")
    press(page, "Enter")  # an unchanged axiom is no correction
    page.keyboard.type(" and berry")
    press(page, "Enter s r Shift+A")
    expect(page.locator("#progress")).to_have_text("9 of 10 decided")
    assert saved(page) == {
        ids[0]: ("correct", f"SubClassOf(<{T}quince> <{T}berry>)", ""),
        ids[1]: ("accept", "", '\'=a "drupe", 梁'),
        ids[2]: ("unwanted", "", ""),
        ids[3]: ("correct", "medlar SubClassOf pome and berry", ""),
        ids[5]: ("reject", "", ""),
        **dict.fromkeys(ids[6:], ("accept", "", "")),
    }
    press(page, "u")
    expect(page.locator("#progress")).to_have_text("5 of 10 decided")


def test_search_filters_and_patterns(visit):
    write_page()
    page = visit()
    rows = page.get_by_role("listbox").get_by_role("option")
    expect(rows).to_have_count(6)
    press(page, "End p")
    expect(rows).to_have_count(5)
    press(page, "p /")
    page.keyboard.type("OVERRIPE brown")
    expect(rows).to_have_text([re.compile("medlar is a kind of pome")])
    page.get_by_role("button", name="Show all").click()
    page.get_by_label("Kind").select_option("doubtful")
    expect(rows).to_have_count(2)
    page.get_by_label("Tier").select_option("possible")
    expect(page.get_by_role("article")).to_contain_text("Replace “plum is a kind of berry”")
    page.get_by_label("Branch").select_option("jam")
    expect(page.get_by_role("article")).to_have_text("No row fits the search and the filters.")


def test_work_survives_other_tabs_a_closed_tab_and_a_new_list(visit):
    ids, first, second = write_page(), visit(), visit()
    press(first, "a")
    press(second, "j r")
    expect(first.locator("#progress")).to_have_text("2 of 10 decided")
    first.close()
    second.close()
    write_page(slice(1, None))
    page = visit()
    expect(page.get_by_role("article")).to_contain_text("Remove the statement")
    assert saved(page) == {ids[0]: ("accept", "", ""), ids[1]: ("reject", "", "")}


def test_text_stays_text_and_only_web_addresses_are_links(visit):
    write_page()
    page = visit()
    press(page, "j j j j")
    expect(page.get_by_role("article").get_by_role("heading", level=2)).to_have_text(
        f"{HOSTILE} is a kind of berry."
    )
    assert page.locator("img").count() == 0
    assert {link.get_attribute("href") for link in page.locator("a").all()} == {T + "berry"}


def test_a_phone_needs_no_keys_and_no_sideways_scrolling(visit):
    write_page()
    page = visit()
    page.set_viewport_size({"width": 340, "height": 640})
    page.get_by_role("button", name="List").click()
    page.get_by_role("option", name="onerror").click()
    assert page.evaluate("[document.documentElement, byId('scroller')].every(e => e.scrollWidth <= 340)")
    page.get_by_role("button", name="Reject", exact=True).click()
    expect(page.locator("#progress")).to_have_text("1 of 10 decided")


def test_a_browser_that_keeps_nothing_says_so_and_still_saves(visit):
    ids, page = write_page(), visit()
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    page.reload()
    press(page, "a")
    expect(page.get_by_role("alert")).to_contain_text("does not keep your work")
    assert saved(page) == {ids[0]: ("accept", "", "")}


def test_an_empty_list_says_so(visit):
    write_page(slice(0))
    page = visit()
    press(page, "a j u Control+s")
    expect(page.get_by_role("article")).to_have_text("There is nothing to review.")


def test_saved_files_merge_conflict_and_outlive_their_list(visit, cli):
    ontology = garden()
    rows = findings(ontology)
    owlembed.write_review(rows, ontology, "review")
    page = visit("review/review.html")
    press(page, "1 a a 1 w")
    page.keyboard.type("-1, from me")
    press(page, "Enter x")
    save(page, "first curator").rename("review/first (1).csv")
    press(page, "Home j j Delete")
    save(page, "first curator", "review")
    page.once("dialog", lambda question: question.accept())
    press(page, "?")
    page.get_by_role("button", name="Start again").click()
    press(page, "Home j r End a")
    late = save(page, "second/二")

    owlembed.write_review(rows[6:], ontology, "review")
    report = json.loads(cli("review", "review", late, "--json").out)
    assert {(row["text"], row["who"]) for row in report["accepted"]} == {
        ("quince SubClassOf berry", "first curator"),
        ("medlar SubClassOf fruit", "first curator"),
        (rows[5].text, "second/二"),
    }
    assert [row["id"] for row in report["conflicts"]] == [rows[1].id]
    assert [(row["id"], row["reason"]) for row in report["unwanted"]] == [(rows[4].id, "-1, from me")]
