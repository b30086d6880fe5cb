"""`nncourse update`: made-up releases for each rule, and the real 0.2.0 taken to this one."""

import itertools
import shutil
import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, edit, nncourse, run

from nncourse.updating.release import Release
from nncourse.updating.scaffold import copy_course
from nncourse.updating.snapshot import RECORD, Snapshot
from nncourse.updating.update import BACKUPS, update

LINES = "".join(f"line {n}\n" for n in range(9))
PROJECT = """\
[project]
version = "{}"
[tool.hatch.build.targets.wheel.hooks.custom]
bundle = ["pyproject.toml", "_toc.yml", "figures", "lessons"]
"""


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    named = {file.relative_to(folder).as_posix(): file for file in files}
    return {n: f.read_bytes() for n, f in named.items() if not n.startswith((".release", ".git/"))}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            (folder / name).unlink(missing_ok=True)
        else:
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def release(version, files):
    return Release(version, {name: text.encode() for name, text in files.items() if text})


def git(folder, *arguments):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
    done = run("git", *identity, *arguments, cwd=folder)
    assert done.returncode == 0, done.stderr


def commit(folder, files):
    write(folder, files)
    git(folder, "init")
    git(folder, "add", "--all")
    git(folder, "commit", "--message", "Change")


# For each file: whether the first release has it, then what the user and the next release do.
EDITS = st.one_of(st.just("delete"), st.sets(st.integers(0, 8), max_size=2))
FILES = st.dictionaries(
    st.sampled_from(["a.md", "b.md", "c/d.md", "c/é f.md", "src/g.txt"]),
    st.tuples(st.booleans(), EDITS, EDITS),
    min_size=1,
)


def edited(lines, who):
    return "".join(f"{who if n in lines else 'line'} {n}\n" for n in range(9))


def adapt(folder, files, windows):
    """An edited course in `folder`, and the release after the one that it came from."""
    first = {name: LINES for name, (existed, *_) in files.items() if existed}
    copy_course(folder, release("1", first))
    for name, (existed, yours, _) in files.items():
        if yours == "delete" or not (existed or yours):
            write(folder, {name: None})
        else:
            text = edited(yours, "yours")
            write(folder, {name: "\ufeff" + text.replace("\n", "\r\n") if windows else text})
    theirs = {name: lines for name, (*_, lines) in files.items() if lines != "delete"}
    return release("2", {name: edited(lines, "theirs") for name, lines in theirs.items()})


@settings(derandomize=True, max_examples=120, deadline=None)
@given(FILES, st.booleans())
def test_no_edit_or_deletion_of_either_side_is_lost(files, windows):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        new = adapt(folder, files, windows)
        before = contents(folder)
        update(folder, new)
        after = contents(folder)
        assert update(folder, new) == [] and contents(folder) == after
    for name, (existed, yours, theirs) in files.items():
        now, beside = after.get(name), after.get(f"{name}.new")
        if name not in before:
            assert now == (None if existed else new.files.get(name)) and beside is None
        elif existed and theirs == set():
            assert (now, beside) == (before[name], None)
        elif yours == set():
            assert (now, beside) == (new.files.get(name), None)
        elif theirs == "delete":
            assert (now, beside) == (before[name], None)
        elif existed and min(abs(a - b) for a in yours for b in theirs) > 1:
            lines = [
                f"{'yours' if n in yours else 'theirs' if n in theirs else 'line'} {n}"
                for n in range(9)
            ]
            ending = "\r\n" if windows else "\n"
            assert (now.decode("utf-8-sig"), beside) == (ending.join([*lines, ""]), None)
        else:
            assert now == before[name]
            assert all(f"theirs {n}".encode() in beside for n in theirs)


def test_stopped_at_any_write_it_ends_as_if_it_had_not_been(tmp_path, monkeypatch):
    files = {
        "merged.md": (True, {1}, {6}),
        "clash.md": (True, {1}, {1}),
        "replaced.md": (True, set(), {2}),
        "old/removed.md": (True, set(), "delete"),
        "new/added.md": (False, set(), {3}),
        "deleted.md": (True, "delete", {4}),
    }
    new = adapt(tmp_path / "whole", files, False)
    update(tmp_path / "whole", new)
    for stop in itertools.count():
        adapt(folder := tmp_path / str(stop), files, False)
        writes = itertools.count()

        def stopping(function, stop=stop, writes=writes):
            def stopped(*arguments, **options):
                if next(writes) == stop:
                    raise KeyboardInterrupt
                return function(*arguments, **options)

            return stopped

        try:
            with monkeypatch.context() as patch:
                for name in ("replace", "unlink"):
                    patch.setattr(Path, name, stopping(getattr(Path, name)))
                update(folder, new)
            break
        except KeyboardInterrupt:
            # An edit of a line that has just been merged in is not merged with it again.
            was_merged = "theirs 6" in (folder / "merged.md").read_text()
            if was_merged:
                edit(folder / "merged.md", "theirs 6", "later 6")
            update(folder, new)
            if was_merged:
                edit(folder / "merged.md", "later 6", "theirs 6")
            assert contents(folder) == contents(tmp_path / "whole"), stop
    assert stop > 15


def test_what_cannot_safely_be_merged_goes_beside(tmp_path):
    first = {"a.yml": LINES.replace("\n", ": 0\n")}
    first |= dict.fromkeys(["b.ipynb", "data/c.csv", "latin.md", "link.md", "gone/d.md"], LINES)
    copy_course(tmp_path, release("1", first))
    yours = {"a.yml": "key: mine\n" + first["a.yml"], "latin.md": b"caf\xe9\n" + LINES.encode()}
    yours |= dict.fromkeys(["b.ipynb", "data/c.csv", "b.ipynb.new"], "mine\n" + LINES)
    write(tmp_path, yours | {"link.md": None, "elsewhere.md": LINES})
    (tmp_path / "link.md").symlink_to("elsewhere.md")
    shutil.rmtree(tmp_path / "gone")
    before = contents(tmp_path)
    second = {name: f"{text}key: theirs\n" for name, text in first.items()}
    update(tmp_path, release("2", second | {"gone/e.md": LINES}))
    after = contents(tmp_path)
    assert before.items() <= after.items() and (tmp_path / "link.md").is_symlink()
    beside = {"a.yml.new", "b.ipynb.new.new", "data/c.csv.new", "latin.md.new", "link.md.new"}
    assert after.keys() - before.keys() == beside


@pytest.fixture
def upstream(tmp_path):
    """A repository with two commits, of which `old` is a clone of the first."""
    first = {"pyproject.toml": PROJECT.format(1), "_toc.yml": "", "figures/style.toml": ""}
    first |= {"src/nncourse/a.py": "", **{f"lessons/{name}.md": LINES + name for name in "abc"}}
    commit(tmp_path / "upstream", first)
    git(tmp_path, "clone", "--config", "core.autocrlf=true", "upstream", "old")
    second = {f"lessons/{name}.md": edited({1}, "theirs") + name for name in "abcd"}
    commit(tmp_path / "upstream", second | {"pyproject.toml": PROJECT.format(2)})
    return tmp_path / "upstream"


@pytest.mark.parametrize("keeps_git", [True, False])
def test_a_clone_or_a_download_needs_no_record(upstream, keeps_git):
    course = upstream.with_name("old")
    commit(course, {"lessons/a.md": edited({7}, "yours") + "a", "lessons/b.md": None})
    if not keeps_git:
        shutil.rmtree(course / ".git")
    before = contents(course)
    dry = nncourse("update", "--from", upstream.as_uri(), "--dry-run", cwd=course)
    assert "lessons/d.md: added" in dry.stdout and contents(course) == before
    assert not (course / ".release").exists()
    done = nncourse("update", "--from", upstream.as_uri(), cwd=course / "lessons")
    assert done.returncode == 0, done.stderr
    lessons = {name: text.decode() for name, text in contents(course / "lessons").items()}
    assert sorted(lessons) == ["a.md", "c.md", "d.md"]
    assert all("theirs 1" in text for text in lessons.values()) and "yours 7" in lessons["a.md"]


@pytest.mark.slow
def test_bad_input_changes_nothing(upstream, tmp_path):
    course = upstream.with_name("old")
    older = shutil.copytree(course, tmp_path / "older")
    shutil.make_archive(tmp_path / "release", "zip", tmp_path, "upstream")
    assert nncourse("update", course, "--from", tmp_path / "release.zip").returncode == 0
    half = shutil.copytree(upstream, tmp_path / "half", ignore=shutil.ignore_patterns("lessons"))
    before = contents(course)
    for source, message in [
        (older, "the older 1"),
        (half, "has no lessons"),
        (course, "from itself"),
        (tmp_path / "nothing", "is no release"),
    ]:
        done = nncourse("update", "--from", source, cwd=course)
        assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    (course / RECORD).write_bytes(b"")
    assert "is damaged" in nncourse("update", "--from", upstream, cwd=course).stderr
    assert contents(course) == before
    assert "is not a course" in nncourse("update", tmp_path).stderr
    assert "from itself" in nncourse("update", cwd=ROOT).stderr


def test_a_course_made_by_the_init_of_0_2_0_is_brought_up_to_date(tmp_path):
    old = Snapshot.read(ROOT / "releases" / "0.2.0.json.xz")
    write(tmp_path, {name: old.texts[key] for name, key in old.ids.items() if key in old.texts})
    lesson, deleted = tmp_path / "lessons/01-neuron.md", tmp_path / "lessons/16-next-token.md"
    edit(lesson, "---\njupytext:", "---\n# For my class.\njupytext:")
    (tmp_path / "README.md").write_text("Mine alone.\n")
    deleted.unlink()
    before = contents(tmp_path)
    refused = nncourse("init", tmp_path)
    assert (refused.returncode, "nncourse update" in refused.stderr) == (2, True)
    assert contents(tmp_path) == before

    done = nncourse("update", cwd=tmp_path)
    assert (done.returncode, "delete it: README.md.new" in done.stderr) == (1, True), done.stderr
    after, ours = contents(tmp_path), (ROOT / "lessons/01-neuron.md").read_text(encoding="utf-8")
    assert lesson.read_text(encoding="utf-8").replace("# For my class.\n", "") == ours
    assert after["README.md"] == b"Mine alone.\n" and not deleted.exists()
    assert "src/nncourse/scaffold.py" not in after
    different = {n for n in after if not (ROOT / n).exists() or (ROOT / n).read_bytes() != after[n]}
    assert different == {"README.md", "README.md.new", "lessons/01-neuron.md"}
    with zipfile.ZipFile(tmp_path / BACKUPS / "before-update-1.zip") as backup:
        assert backup.read("lessons/01-neuron.md") == before["lessons/01-neuron.md"]
    (tmp_path / "README.md.new").unlink()
    again = nncourse("update", cwd=tmp_path)
    assert (again.returncode, "up to date" in again.stdout) == (0, True)
