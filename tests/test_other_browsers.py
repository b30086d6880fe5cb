"""The editor's journey and the site's other live parts, in Firefox and WebKit."""

import re

import pytest
import webdriver
from solving import answers_to, graded
from support import LEFT_OUT, wait_until
from webdriver import CONTROL, ENTER, RELEASE

pytestmark = pytest.mark.slow

PASTE = """const paste = new Event("paste", {bubbles: true, cancelable: true});
paste.clipboardData = {getData: (type) => (type === "text/plain" ? arguments[1] : "")};
document.querySelector(arguments[0]).dispatchEvent(paste);"""
# WebDriver has no command for a download, so take the file as the page hands it to the browser.
CATCH_DOWNLOAD = """HTMLAnchorElement.prototype.click = async function () {
  document.body.dataset.download = await (await fetch(this.href)).text();
};"""


@pytest.fixture(scope="module", params=["firefox", "webkit"])
def driver(request, tmp_path_factory):
    with getattr(webdriver, request.param)(tmp_path_factory.mktemp(request.param)) as started:
        yield started


def select_all(driver, task):
    """Enters a task's editor, and gives its selector."""
    place = f"[data-task={task}]"
    driver.click(f"{place} :is(textarea, .cm-content)")
    driver.type(f"{place} .cm-content", f"{CONTROL}a{RELEASE}")
    return f"{place} .cm-content"


def verdict(driver, task):
    driver.click(f"[data-task={task}] .solve-main")
    return driver.text(f"[data-task={task}] .solve-status:has(.solve-headline)")


def solve(driver, task, code):
    driver.run(PASTE, select_all(driver, task), code)
    assert ": correct" in verdict(driver, task)


def test_exercise_7_is_finished_over_two_visits_and_gets_full_marks(driver, site, tmp_path):
    address, answers = f"{site}/solutions/07-backprop.html", list(answers_to("07-backprop").items())
    driver.open(address)
    driver.type(select_all(driver, "sweep"), f"d_v, d_b = 8, 12{ENTER}d_w = 24")
    assert "shortcut" in verdict(driver, "sweep")

    driver.type(select_all(driver, "sweep"), f"while True:{ENTER}print(1)")
    driver.click("[data-task=sweep] .solve-main + button")
    wait_until(lambda: "not shown" in driver.text("[data-task=sweep] .solve-output"))
    driver.click("[data-task=sweep] .solve-main + button + button")
    assert "Stopped" in driver.text("[data-task=sweep] .solve-headline")
    for task, code in answers[:3]:
        solve(driver, task, code)

    driver.open(f"{site}/index.html")
    driver.open(address)
    assert "Correct when last checked" in driver.text("[data-task=linear] .solve-status")
    driver.find("[data-task=linear] .cm-content")  # the page has stopped moving
    for task, code in answers[3:]:
        solve(driver, task, code)
    driver.run(CATCH_DOWNLOAD)
    driver.click(".solve-work button")
    notebook = tmp_path / "class" / "ann.ipynb"
    notebook.parent.mkdir()
    content = wait_until(lambda: driver.run("return document.body.dataset.download"))
    notebook.write_text(content, encoding="utf-8")
    assert graded(notebook, "07-backprop", tmp_path / "marks") == ("7", "7")

    driver.run("localStorage.clear()")
    driver.open(address)
    driver.find(".solve-work input")
    driver.run("document.querySelector('.solve-work input').hidden = false")
    driver.type(".solve-work input", str(notebook))
    wait_until(lambda: "Brought back 7 answers" in driver.text(".solve-message"))


def test_every_explorable_comes_to_life(driver, book, site):
    figures = [
        (page.stem, name)
        for page in sorted(book.glob("lessons/*.html"))
        for tag in re.findall(r"<figure [^>]*explorable[^>]*>", page.read_text(encoding="utf-8"))
        for name in re.findall(r'\bid="([\w-]+)"', tag)
    ]
    assert len(figures) > 10 or LEFT_OUT
    for page, name in figures:
        driver.open(f"{site}/lessons/{page}.html")
        driver.find(f"#{name}")
        driver.find(f"#{name}.live :is(svg, canvas)")


def test_a_quick_check_is_answered_and_remembered(driver, site):
    driver.open(f"{site}/lessons/01-neuron.html")
    driver.click(".quiz-options button")
    reason = driver.text(".quiz-reason:not(:empty)")
    assert re.match(r"\s*(Yes|No)\.", reason)
    driver.open(f"{site}/lessons/01-neuron.html")
    assert driver.text(".quiz-reason:not(:empty)") == reason


def test_the_playground_trains(driver, site):
    driver.open(f"{site}/lessons/playground.html")
    driver.click(".live .pg-transport button")
    wait_until(lambda: int(driver.text(".pg-epoch")) > 20)


def test_search_leads_to_the_lesson(driver, site):
    driver.open(f"{site}/search.html?q=batch+normalization")
    assert driver.text("#search-results a").startswith("Batch norm: standardise")
    assert re.match("batch|norm", driver.text("#search-results li + li mark").lower())


def test_a_figure_follows_the_theme_switch(driver, site):
    corner = """const image = document.querySelector("#figure-neuron img");
    if (!image.complete) return null;
    const pen = document.createElement("canvas").getContext("2d");
    pen.drawImage(image, 0, 0);
    return pen.getImageData(8, 8, 1, 1).data[0] < 128 ? "dark" : "light";"""
    driver.open(f"{site}/lessons/01-neuron.html")
    driver.find("#figure-neuron img")
    for theme in ("dark", "light"):
        driver.run("document.documentElement.dataset.theme = arguments[0]", theme)
        wait_until(lambda wanted=theme: driver.run(corner) == wanted, seconds=30)


def test_a_reload_returns_to_the_middle_of_the_playground(driver, site):
    top = "return document.querySelector('figure.live')?.getBoundingClientRect().top ?? 0"
    driver.open(f"{site}/lessons/playground.html")
    driver.find("figure.live")
    driver.run("scrollBy({top: arguments[0] + 400, behavior: 'instant'})", driver.run(top))
    driver.run("window.old = true; setTimeout(() => location.reload(), 500)")
    wait_until(lambda: driver.run("return !window.old && document.readyState === 'complete'"))
    wait_until(lambda: abs(driver.run(top) + 400) < 3, seconds=30)
