"""What must fail a build, and what must rerun a page, on a book of two pages."""

import json
import re
import shutil
import subprocess
import zipfile

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import BIN, ROOT, edit, nncourse, run, wait_until
from two_pages import CLAIMS, A, B, build, line_of, page, site_files

from nncourse.notebooks.repository import web_address


def test_a_page_reruns_when_and_only_when_its_results_could_change(course):
    assert build(course) == {A, B}
    assert "Early it is 42," in page(course)
    assert "Later it is 43 *&lt;b&gt;_$." in page(course)
    for file, old, new, reruns, shown in [
        (A, "Early it", "At first\nit", set(), "first\nit is 42"),
        ("data/number.txt", "7", "8", {A}, "it is 48"),
        ("lessons/helper.py", "6", "5", {A}, "it is 40"),
        (A, 'f"{x}"', 'f"{x:.1f}"', {A}, "it is 40.0"),
        (A, "2 * x", "3 * x", {A, B}, "it is 40.0"),
        ("figures/style.toml", "#0069aa", "#123456", {B}, "it is 40.0"),
    ]:
        edit(course / file, old, new)
        assert build(course) == reruns, file
        assert shown in page(course)
    assert "#123456" in (course / "_build/html/_images/line.svg").read_text(encoding="utf-8")


def test_each_fault_fails_the_build_and_names_its_place(course):
    prose = {
        "$\\frac{a}{$": "bad TeX",
        "$\\nosuchcommand$": "bad TeX",
        "[gone](03-c.md)": "03-c",
        "[gone](01-a.md#no-such-heading)": "no-such-heading",
        "![](picture.png)": "no alt text",
        "{term}`weight`": "Markdown link",
        "{eval}`SEED`": "f-string",
    }
    cells = {
        "plt.plot([1, 2])": "no alt text",
        "import warnings; warnings.warn('careful')": "printed a warning",
        'show(plt.figure(), "line", alt="Again.", caption="Again.")': "another figure",
    }
    added = [*prose, *(f"```{{code-cell}} ipython3\n{code}\n```" for code in cells)]
    edit(course / B, CLAIMS, "\n" + "\n\n".join(added) + "\n" + CLAIMS.replace("!= 2", "== 2"))
    edit(course / A, "x += 1", "x += 1\nx / 0")
    faults = [(B, *fault) for fault in (prose | cells).items()]
    faults += [
        (A, "x / 0", "ZeroDivisionError"),
        (B, "assert SEED == 2", "false: the seed is not two"),
    ]
    # Unchanged, it fails again; and so does stock Jupyter Book's own command.
    for done in (
        nncourse("build", cwd=course),
        nncourse("build", cwd=course),
        run(BIN / "jupyter-book", "build", ".", cwd=course),
    ):
        assert done.returncode == 1
        for name, text, message in faults:
            assert re.search(rf"{name}:{line_of(course / name, text)}: .*{message}", done.stderr), (
                text
            )


def test_a_warning_alone_fails_until_it_is_mended(course):
    build(course)
    edit(course / A, "## A heading", "## Another heading")  # breaks a link on the other page
    for _ in range(2):
        done = nncourse("build", cwd=course)
        assert (done.returncode, f"{B}:3" in done.stderr) == (1, True)
    edit(course / B, "#a-heading", "#another-heading")
    assert build(course) == set()


def test_stock_jupyter_book_gives_the_same_site_even_at_the_same_time(course):
    command = [BIN / "jupyter-book", "build", "."]
    with subprocess.Popen(command, cwd=course, stdout=subprocess.DEVNULL) as other:
        build(course)
    assert other.returncode == 0
    ours = page(course), page(course, B)
    for folder in ("html", ".doctrees"):
        shutil.rmtree(course / "_build" / folder)
    assert run(*command, cwd=course).returncode == 0
    assert (page(course), page(course, B)) == ours


@pytest.mark.parametrize(
    ("sign", "how"),
    [("cache/lessons/01-a.json", "terminate"), (".doctrees/unfinished", "kill")],
)
def test_a_stopped_build_leaves_what_gives_the_right_site(course, sign, how):
    build(course)
    edit(course / "data" / "number.txt", "7", "9")
    edit(course / B, "It rises.", "It goes up.")
    (course / "_build" / sign).unlink(missing_ok=True)
    with subprocess.Popen([BIN / "nncourse", "build"], cwd=course) as stopped:
        wait_until((course / "_build" / sign).exists)
        getattr(stopped, how)()
    if how == "kill":  # it could have been in the middle of any page
        (course / "_build/html/index.html").write_text("<html")
    build(course)
    resumed = site_files(course)
    assert "Early it is 54" in page(course) and "It goes up." in page(course, B)
    for folder in ("html", ".doctrees", "cache/lessons"):
        shutil.rmtree(course / "_build" / folder)
    build(course)
    assert site_files(course) == resumed


def test_a_dropped_lesson_leaves_the_site_and_its_code_still_serves(course):
    build(course)
    edit(course / "_toc.yml", "- file: lessons/01-a", "# - file: lessons/01-a")
    assert build(course) == set()
    assert not list(course.glob("_build/html/**/*01-a.*"))
    assert "See the heading." in page(course, B)
    with zipfile.ZipFile(course / "_build/html/downloads/notebooks.zip") as archive:
        assert archive.namelist() == ["notebooks/lessons/lesson-02-b.ipynb"]
    edit(course / "_toc.yml", "# - file", "- file")
    build(course)
    assert 'href="01-a.html#a-heading"' in page(course, B)


def test_a_lesson_downloads_under_a_name_of_its_own_and_saved_links_still_work(course):
    build(course)
    lessons = course / "_build/html/notebooks/lessons"
    assert (lessons / "01-a.ipynb").read_bytes() == (lessons / "lesson-01-a.ipynb").read_bytes()
    out = course / "plain" / "lessons"
    out.mkdir(parents=True)
    for name in ("01-a.ipynb", "02-b.ipynb"):  # as an earlier release exported them
        shutil.copy(lessons / name, out)
    edit(out / "02-b.ipynb", "SEED = 10", "SEED = 11")
    assert nncourse("export", "notebooks", "--out", "plain", cwd=course).returncode == 0
    names = sorted(file.name for file in out.iterdir())
    assert names == ["02-b.ipynb", "lesson-01-a.ipynb", "lesson-02-b.ipynb"]


def test_a_page_that_is_a_plain_notebook_stays_in_the_site(course):
    cells = [nbformat.v4.new_markdown_cell("# Mine\n\nMy own words.")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), course / "lessons" / "mine.ipynb")
    edit(course / "_toc.yml", "chapters:\n", "chapters:\n- file: lessons/mine\n")
    build(course)
    assert "My own words." in page(course, "lessons/mine.md")


def test_verify_reports_each_claim_under_each_seed(course):
    done = nncourse("verify", "--seeds", "3", cwd=course, env={"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 1
    assert "✓ 4/4 the seed is not negative" in done.stdout
    line = line_of(course / A, "assert SEED != 2")
    assert f"✗ 3/4 the seed is not two (fails: line {line}, seed 2)" in done.stdout
    assert nncourse("verify", "2", "--seeds", "3", cwd=course).returncode == 0
    assert "01-a, 02-b" in nncourse("verify", "7", cwd=course).stderr


@pytest.mark.parametrize("form", ["svg", "png", "pdf"])
def test_figures_are_the_same_bytes_each_time_and_follow_the_style(course, form):
    shutil.copy(ROOT / "figures" / "neuron.py", course / "figures")

    def figures(*options):
        done = nncourse("figures", "--format", form, "--out", "out", *options, cwd=course)
        assert done.returncode == 0, done.stderr
        return [(course / "out" / f"{name}.{form}").read_bytes() for name in ("neuron", "line")]

    light = figures()
    assert all({"svg": b"<svg", "png": b"PNG", "pdf": b"%PDF"}[form] in f[:300] for f in light)
    shutil.rmtree(course / "out")
    assert figures("line", "neuron") == light
    assert not set(figures("--dark")) & set(light)
    if form == "svg":
        edit(course / "figures" / "style.toml", "#0069aa", "#123456")
        assert all(b"#123456" in figure for figure in figures())
        (course / "out" / "line.svg").write_text("retouched")
        assert figures("line")[1] == b"retouched"
        assert b"#123456" in (course / "out" / "line.new.svg").read_bytes()
        assert "neuron, line" in nncourse("figures", "nothing", cwd=course).stderr


def test_buttons_follow_the_remote_or_the_one_setting(course):
    def buttons():
        build(course)
        return re.findall(r'href="([^"]*)"', re.search(r'class="launch">.*?</p>', page(course))[0])

    table = "| Button |\n|---|\n| Run on Binder |\n| Download notebook |"
    edit(course / "index.md", "# Start", f"# Start\n\n{table}")
    download = "../notebooks/lessons/lesson-01-a.ipynb"
    assert buttons() == [download]
    assert "Download notebook" in page(course, "index.md")
    assert "Binder" not in page(course, "index.md")
    run("git", "init", cwd=course)
    run("git", "remote", "add", "origin", "https://me:TOKEN@github.com/owner/name.git", cwd=course)
    assert buttons() == [
        "https://mybinder.org/v2/gh/owner/name/main?urlpath=lab%2Ftree%2Flessons%2F01-a.md",
        "https://colab.research.google.com/github/owner/name/blob/notebooks/lessons/lesson-01-a.ipynb",
        download,
    ]
    assert "Run on Binder" in page(course, "index.md")
    notebook = nbformat.read(course / "_build/html/notebooks/lessons/lesson-02-b.ipynb", 4)
    assert "nncourse @ git+https://github.com/owner/name@main" in notebook.cells[1].source
    assert "github.com/owner/name/blob/main/lessons/01-a.md#a-heading" in notebook.cells[0].source
    assert "TOKEN" not in json.dumps(notebook) + page(course)
    edit(course / "_config.yml", '  url: ""', "  url: https://gitlab.com/a/b")
    assert [url.split("?")[0] for url in buttons()] == [
        "https://mybinder.org/v2/git/https%3A%2F%2Fgitlab.com%2Fa%2Fb/main",
        download,
    ]
    edit(course / "_config.yml", "https://mybinder.org", "binder.school.example/")
    edit(course / "_config.yml", 'hub_url: ""', "hub_url: https://hub.school.example/user/me/lab")
    assert [url.split("?")[0] for url in buttons()] == [
        "https://hub.school.example/hub/user-redirect/git-pull",
        "https://binder.school.example/v2/git/https%3A%2F%2Fgitlab.com%2Fa%2Fb/main",
        download,
    ]


@settings(derandomize=True, max_examples=50)
@given(
    st.sampled_from(["https://{}/", "https://u:p%40w@{}/", "git@{}:", "ssh://git@{}:22/", "{}/"]),
    st.from_regex(r"[a-z][a-z0-9-]{0,8}/[A-Za-z0-9_-]{1,8}(\.io)?", fullmatch=True),
    st.sampled_from(["", ".git", "/", ".git/"]),
)
def test_every_spelling_of_a_remote_gives_one_address(start, name, end):
    assert web_address(start.format("github.com") + name + end) == f"https://github.com/{name}"


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("_config.yml", "title:", "title: [", "_config.yml is not valid YAML"),
        ("_toc.yml", "root:", "root: [", "_toc.yml"),
        ("_toc.yml", "02-b", "02-missing", "02-missing"),
        ("figures/style.toml", 'train      = "blue"', 'train = "teal"', "style.toml.*teal"),
        (A, ":tags: [reusable]", ":tags: [reusable", "01-a.md"),
    ],
)
def test_a_typing_slip_gets_a_message(course, file, old, new, message):
    edit(course / file, old, new)
    done = nncourse("build", cwd=course)
    assert done.returncode > 0
    assert re.search(message, done.stderr), done.stderr


@pytest.mark.parametrize(
    "command", ["build", "serve", "figures", "verify", "exercises", "export pdf --out x"]
)
def test_outside_a_course(tmp_path, command):
    done = nncourse(*command.split(), cwd=tmp_path)
    assert (done.returncode, "nncourse init DIR" in done.stderr) == (2, True)
    assert not list(tmp_path.iterdir())
