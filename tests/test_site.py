"""The built site, in a real browser. `visit` fails on any console error or outside request."""

import io
import re

import pytest
from PIL import Image
from playwright.sync_api import expect
from support import PAGES, serious_axe_findings

LOOKS = {"desktop": (1280, "light"), "phone": (360, "dark")}
UNFOLD = """async () => {
  for (const fold of document.querySelectorAll("article details")) fold.open = true;
  for (const image of document.images) image.loading = "eager";
  await Promise.all([...document.images].map((image) => image.decode()));
  await new Promise((done) => setTimeout(done));
}"""
# axe takes seconds a page. The quick tests give it one page of each kind, the slow ones all.
SAMPLE = {"index", "lessons/01-neuron", "solutions/01-neuron", "lessons/glossary", "search"}


def each_look(pages):
    return [
        pytest.param(name, look, marks=[] if name in pages else [pytest.mark.slow])
        for name in [*PAGES, "search"]
        for look in LOOKS
    ]


@pytest.mark.parametrize("name", PAGES)
def test_a_page_loads_whole_and_fits_a_phone(site, visit, name):
    page = visit(f"{site}/{name}.html", width=360)
    page.evaluate(UNFOLD)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    prose = page.evaluate("""() => {
      const copy = document.querySelector("article").cloneNode(true);
      for (const code of copy.querySelectorAll("pre, code, style, math")) code.remove();
      return copy.textContent;
    }""")
    assert not re.search(r"\{eval\}|:::|\\[a-z]+\{|np\.float|\*\*\w", prose)


@pytest.mark.parametrize(("name", "look"), each_look(SAMPLE))
def test_no_serious_accessibility_finding(site, visit, name, look):
    width, theme = LOOKS[look]
    page = visit(f"{site}/{name}.html", width=width, color_scheme=theme)
    page.evaluate(UNFOLD)
    assert serious_axe_findings(page) == []


def test_the_menu_opens_on_a_phone(site, visit):
    page = visit(f"{site}/index.html", width=360, has_touch=True)
    page.locator("button.primary-toggle:visible").tap()
    page.get_by_role("dialog").get_by_role("link", name="Glossary").tap()
    expect(page.locator("article h1")).to_contain_text("Glossary")


def test_maths_glossary_folds_and_download(site, visit):
    page = visit(f"{site}/lessons/01-neuron.html", java_script_enabled=False)
    fraction = page.locator(".maths mfrac").first
    top, bottom = (fraction.locator("> *").nth(i).bounding_box() for i in (0, 1))
    assert top["y"] + top["height"] < bottom["y"]
    answer = page.get_by_text("That is the weighted sum")
    expect(answer).to_be_hidden()
    page.locator(".quiz summary").first.click()
    expect(answer).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download notebook").click()
    assert download.value.suggested_filename == "lesson-01-neuron.ipynb"
    page.get_by_role("link", name="sigmoid", exact=True).click()
    expect(page.locator(":target")).to_contain_text("logistic function")


def test_an_exercise_page_hides_its_answers(site, visit):
    page = visit(f"{site}/solutions/01-neuron.html")
    expect(page.get_by_text("Your work is saved in this browser")).to_be_visible()
    discussion = page.get_by_text("The shapes tell the story")
    expect(discussion).to_be_hidden()
    page.get_by_text("Worked solution").nth(1).click()
    expect(discussion).to_be_visible()


def test_a_figure_follows_the_theme_switch(site, visit):
    page = visit(f"{site}/lessons/01-neuron.html", color_scheme="light")

    def background():
        picture = page.locator("#figure-neuron img").screenshot()
        return Image.open(io.BytesIO(picture)).convert("L").getpixel((8, 8))

    assert background() > 240
    page.locator(".theme-switch-button:visible").click()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    assert background() < 40


@pytest.mark.parametrize(("system", "chosen"), [("light", "dark"), ("dark", "light")])
def test_a_figure_follows_the_switch_even_if_images_get_the_systems_theme(
    site, visit, system, chosen
):
    """As they do in Safari."""
    page = visit(f"{site}/lessons/01-neuron.html", color_scheme=system)
    page.add_style_tag(content=f"img {{ color-scheme: {system} !important; }}")
    page.locator(".theme-switch-button:visible").click()
    expect(page.locator("html")).to_have_attribute("data-theme", chosen)
    page.evaluate(UNFOLD)
    picture = Image.open(io.BytesIO(page.locator("#figure-neuron img").screenshot()))
    assert (picture.convert("L").getpixel((8, 8)) < 128) == (chosen == "dark")


def test_printed_output_does_not_scroll_sideways_on_a_phone(site, visit):
    page = visit(f"{site}/lessons/08-training-loop.html", width=360)
    outputs = page.locator(".cell_output pre")
    assert max(len(line) for text in outputs.all_inner_texts() for line in text.split("\n")) > 50
    assert outputs.evaluate_all("(all) => all.every((pre) => pre.scrollWidth <= pre.clientWidth)")


def test_one_recap_plays_at_a_time(site, visit):
    page = visit(f"{site}/teaching/recaps.html")
    page.locator("article h1").click()  # a browser plays nothing before the reader has acted
    first, second = page.locator("audio").all()[:2]
    first.evaluate("(audio) => audio.play()")
    second.evaluate("(audio) => audio.play()")
    expect(first).to_have_js_property("paused", True)
    expect(second).to_have_js_property("paused", False)
