"""The workbench's flows, in Chromium."""

import re
from contextlib import contextmanager
from pathlib import Path

import pytest
from benches import library, library_files, served
from conftest import exported, read_csv
from drawing import plain_tablets, side_by_side
from playwright.sync_api import expect, sync_playwright

import karum

TABLET = "1. [5] ma-na KÙ.BABBAR ᵈUTU-ba-ni\n2. il₅-qé IGI ku-li-a DUMU e-lá-ma"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@contextmanager
def opened(browser, view="translate"):
    """The page must raise no error, and ask nothing of any other server."""
    with served() as url, browser.new_context(viewport={"width": 1200, "height": 800}) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: url in request.url or faults.append(request.url))
        page.goto(f"{url}#{view}")
        yield page
        assert not faults


def translated(page, text=TABLET):
    page.get_by_label("Transliteration in any notation").fill(text)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#status")).to_contain_text("sentence")
    return page.locator(".sentence")


def test_a_newcomer_translates_imports_a_corpus_and_searches_it(browser):
    with opened(browser) as page:
        expect(page.get_by_label("Your corpus")).to_contain_text("No corpus yet")
        first = translated(page).first
        expect(first.locator(".line-number")).to_have_text(["1.", "2."])
        expect(first.locator("sup")).to_have_text("d")
        expect(first.locator("sub")).to_have_text("5")
        expect(first.locator("i").first).to_have_css("font-style", "italic")
        expect(first.get_by_label("Warnings")).to_contain_text("The number 5 rests on signs that the editor restored")
        assert page.evaluate("document.fonts.ready.then(all => [...all].map(each => each.status))") == ["loaded"] * 2

        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Import files…").click()
        chooser.value.set_files(library_files())
        expect(page.locator("#report")).to_contain_text("The corpus holds 3 tablets.Close")
        expect(page.get_by_label("Your corpus")).to_be_hidden()
        first.get_by_role("button", name="Parallels").click()
        expect(first.get_by_role("link", name="Kt 94/k 9001 at OARE")).to_have_attribute("href", re.compile("oare.byu"))
        first.locator(".word", has_text="KÙ.BABBAR").hover()
        expect(page.locator("#gloss")).to_contain_text(re.compile("kaspu I.*silver; money"))
        expect(first.locator(".english .lit")).to_have_text("silver")

        page.get_by_role("link", name="Corpus").click()
        expect(page.get_by_role("searchbox")).to_be_focused()
        page.keyboard.type("sa-ru-pa-am")
        expect(page.locator("#hits mark")).to_have_text(["ṣa-ru-pá-am"])
        page.get_by_role("button", name="CCT 9 12a").click()
        expect(page.locator("#hits > li").last).to_contain_text("by Zabaya")

        page.emulate_media(color_scheme="dark")
        expect(page.locator("body")).to_have_css("background-color", "rgb(27, 25, 23)")
        page.get_by_label("Theme").select_option("light")
        expect(page.locator("body")).to_have_css("background-color", "rgb(247, 243, 236)")


def test_breaks_corrections_and_exports(browser):
    mine = "<img src=x> Šamaš-bāni took 5 minas of silver."
    with opened(browser) as page:
        rows = translated(page)
        expect(rows).to_have_count(2)
        page.get_by_role("button", name="Move the break a word earlier").click()
        expect(rows.last.locator(".word").first).to_have_text("il5-qé")
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(rows.last.locator(".word").first).to_have_text("IGI")
        rows.last.locator(".word").first.focus()
        for key in ("ArrowRight", "ArrowRight", "Enter"):
            page.keyboard.press(key)
        expect(rows).to_have_count(3)
        expect(rows.last.locator(".word").first).to_be_focused()
        page.keyboard.press("Enter")
        expect(rows).to_have_count(2)

        draft = rows.first.locator(".english").inner_text()
        for text, key in (("He took 6 minas.", "Enter"), (mine, "Shift+Tab")):
            rows.first.get_by_role("button", name="Edit").click()
            page.get_by_role("textbox", name="Your translation").fill(text)
            page.keyboard.press(key)
            expect(rows.first.locator(".english")).to_have_text(text)
        page.reload()
        expect(rows.first.locator(".english")).to_have_text(mine)
        expect(rows.first.locator(".badge")).to_have_text("Your translation")
        with page.expect_download() as download:
            page.get_by_role("button", name="CSV").click()
        assert [row["author"] for row in read_csv(download.value.path())] == ["user", "machine"]
        with page.expect_download() as download:
            page.get_by_role("button", name="Printable page").click()
        assert "&lt;img src=x&gt;" in Path(download.value.path()).read_text(encoding="utf-8")

        rows.first.get_by_role("button", name="Undo").click()
        expect(rows.first.get_by_label("Warnings")).to_contain_text("The draft has 6 minas")
        rows.first.get_by_role("button", name="Undo").click()
        expect(rows.first.locator(".english")).to_have_text(draft)
        rows.first.get_by_role("button", name="History").click()
        rows.first.get_by_role("button", name="Restore").first.click()
        expect(rows.first.locator(".english")).to_have_text(mine)

        page.route("**/api/corrections", lambda route: route.abort())
        rows.last.locator(".english").click()
        page.keyboard.type(" Unsaved.\n")
        expect(page.get_by_role("alert")).to_contain_text("can’t be reached")
        page.get_by_role("button", name="Join", exact=True).click()
        expect(page.get_by_role("alert")).to_contain_text("not saved yet")
        expect(page.get_by_role("textbox", name="Your translation")).to_have_value(re.compile("Unsaved.$"))
    assert len(exported()) == 1


def test_a_dropped_file_is_translated(browser):
    drop = """text => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "tablets.atf"));
        dispatchEvent(new DragEvent("drop", {dataTransfer}));
    }"""
    with opened(browser) as page:
        page.evaluate(
            drop, "\ufeff&P999002 = Example 2\r\n1. 2(disz) ma-na _an-na_\r\n&P999003\r\n1. _igi_ ku-li-a\r\n"
        )
        expect(page.get_by_role("heading", level=2)).to_have_text(["P999002 = Example 2", "P999003"])
        expect(page.locator(".english").first).to_contain_text("2 minas")
        page.evaluate(drop, "a\0b")
        expect(page.get_by_role("alert")).to_contain_text("ablets.atf is not text")


def test_review_from_the_keyboard(browser):
    library()
    karum.mine(side_by_side("a.pdf", plain_tablets(3)), workers=1)
    with opened(browser, "review") as page:

        def press(key, left):
            page.keyboard.press(key)
            expect(page.locator("#queues [aria-pressed=true] .count")).to_have_text(str(left))

        expect(page.get_by_role("article")).to_be_focused()
        doubtful = int(page.locator("#queues .count").first.inner_text())
        page.keyboard.press("f")
        field = page.get_by_label("This pair: transliteration")
        words = field.input_value().split()
        page.keyboard.press("Alt+ArrowUp" if page.get_by_label("Before: translation").count() else "Alt+ArrowDown")
        assert len(fixed := field.input_value().split()) == len(words) - 1
        press("Control+Enter", doubtful - 1)

        page.get_by_role("button", name="Mined tablets").click()
        expect(page.get_by_role("img", name="Page 1")).to_have_js_property("naturalWidth", 1500)
        press("r", 2)
        page.route("**/api/review/undo", lambda route: route.abort(), times=1)
        page.keyboard.press("u")
        expect(page.get_by_role("alert")).to_contain_text("can’t be reached")
        press("u", 3)
        press("a", 2)
        press("r", 1)
        page.keyboard.press("f")
        page.get_by_role("textbox", name="Label").fill("Kt 94/k 77")
        press("Control+Enter", 0)
        expect(page.locator("#case")).to_contain_text("No mined tablet is waiting")
    karum.align()
    rows = exported(level="sentence")
    assert " ".join(fixed) in [row["transliteration"] for row in rows]
    assert {row["label"] for row in rows if "a.pdf" in row["origin"]} == {"Kt 94/k 1", "Kt 94/k 77"}
