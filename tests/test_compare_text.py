"""Columns of text, and the pretrained encoder's download."""

import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
from chosen import alone, model_py, with_only
from support import nncourse, run

from nncourse.compare import pretrained, verdict
from nncourse.compare.table.subject import table_subject
from nncourse.compare.text.counts import TextCounts
from nncourse.compare.text.inputs import encoder_for
from nncourse.data import load_wordnet_topics
from nncourse.tables import load_problem

slow = pytest.mark.slow
TEXT = "what '''they''' <b>said"


def reviews(each=60):
    table = load_wordnet_topics().set_axis([TEXT, "y"], axis=1)
    table = table[table["y"].isin(["body", "person"])].groupby("y").head(each)
    return table.reset_index(drop=True)


def subject_of(table, folder, with_encoder=False, **options):
    path = folder / "reviews.csv"
    table.to_csv(path, index=False)
    problem = load_problem(path, "y", **options)
    return table_subject(problem, path, options, 0, alone(), 1, with_encoder)


def test_near_copies_share_a_group_and_other_texts_do_not(tmp_path):
    table = reviews()
    long = table[table[TEXT].str.len() > 60].head(20)
    edits = [long[TEXT].str.upper() + "!!", long[TEXT] + " too"]
    both = pd.concat([table, *(long.assign(**{TEXT: edit}) for edit in edits)])
    groups = subject_of(both, tmp_path).labels.groups
    assert len(set(zip(both.index, groups))) == len(set(groups)) == len(table)


def test_a_text_that_fills_the_table_is_named_and_does_not_swallow_it(tmp_path):
    table = reviews()
    table.loc[::3, TEXT] = [f"This review was written by a machine, number {n}" for n in range(40)]
    subject = subject_of(table, tmp_path)
    assert np.bincount(subject.labels.groups).max() <= 12
    assert "could not be kept on one side" in subject.warnings[0]


def test_words_are_counted_in_any_script_and_only_from_training_rows():
    counts = TextCounts().fit(pd.Series(["とても良い", "बहुत अच्छा", "Très bon 👍", None], name="t"))
    counts.transform(pd.Series(["unseen"]))
    assert {"良 い", "अच्छा", "très bon", "👍"} <= counts.words_.vocabulary_.keys()
    assert "unseen" not in counts.words_.vocabulary_


@pytest.mark.parametrize(
    ("text", "is_english"),
    [
        ("It broke on the first day, and nobody would take it back", True),
        ("Steel garden hose reel", True),
        ("Het ging op de eerste dag kapot en niemand wilde het terugnemen", False),
        ("Сломался в первый же день", False),
        ("初日に壊れた", False),
    ],
)
def test_other_languages_get_the_multilingual_encoder(text, is_english):
    assert encoder_for([text]) is (pretrained.ENGLISH if is_english else pretrained.MULTILINGUAL)


@pytest.mark.parametrize(
    ("family", "beside"),
    [
        ("linear", True),
        pytest.param("linear", False, marks=slow),
        pytest.param("forest", False, marks=slow),
        pytest.param("boosting", True, marks=slow),
        pytest.param("mlp", True, marks=slow),
        pytest.param("pretrained", False, marks=slow),
        pytest.param("pretrained", True, marks=slow),
    ],
)
def test_model_py_gets_the_reports_score_and_predicts(tmp_path, family, beside):
    table, out = reviews(100), tmp_path / "out"
    table.loc[3, TEXT] = None
    if beside:
        rng = np.random.default_rng(0)
        table = table.assign(price=rng.normal(size=200), shop=rng.choice(["ab", "cd"], 200))
    skill = with_only(family, subject_of(table, tmp_path, family == "pretrained"), out)
    assert model_py(out) == pytest.approx(skill, abs=1e-4)
    new = table.head(2).drop(columns="y")
    new[TEXT] = ["someone who is a person who works", "a muscle of the bone in the body"]
    new.to_csv(tmp_path / "new.csv", index=False)
    assert list(model_py(out, tmp_path / "new.csv")["prediction"]) == ["person", "body"]
    assert "<b>" not in (out / "report.html").read_text(encoding="utf-8")


@slow
def test_model_py_reads_text_from_an_untidy_file(tmp_path):
    table, path = reviews(100), tmp_path / "reviews.csv"
    table[TEXT] = " " + table[TEXT].str.replace(" ", "\n ", n=1)
    path.write_text("Reviews of 2024\n\n" + table.to_csv(index=False, sep=";"), encoding="utf-8")
    subject = table_subject(load_problem(path, "y"), path, {}, 0, alone(), 1, False)
    skill = with_only("linear", subject, tmp_path / "out")
    assert model_py(tmp_path / "out") == pytest.approx(skill, abs=1e-4)


def test_without_transformers_the_other_families_go_on(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    subject = subject_of(reviews(), tmp_path, with_encoder=True)
    assert [family.name for family in subject.families] == ["linear", "forest", "boosting", "mlp"]
    assert "pip install" in subject.warnings[0]


def test_each_example_is_embedded_once():
    asked = []
    vectors = pretrained.remembered(lambda rows: asked.extend(rows) or rows[:, None] * 2)
    vectors(np.array([1, 4]))
    assert vectors(np.array([0, 1, 4])).tolist() == [[0], [2], [8]]
    assert asked == [1, 4, 0]


@pytest.fixture
def hub():
    """A stand-in on loopback that has no models, and notes each request."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(f"{self.path}\n{self.headers}")
            if server.is_silent:
                finished.wait()
            else:
                self.send_error(503)

        do_GET = do_POST = do_HEAD

    finished = threading.Event()
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.is_silent = [], False
        server.env = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "NO_PROXY": "*"}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        finished.set()
        server.shutdown()


def compare(folder, env):
    reviews().to_csv(folder / "reviews.csv", index=False)
    arguments = ["reviews.csv", "--target", "y", "--out", "out", "--minutes", "0.1", "--cores", "1"]
    done = nncourse("compare", *arguments, cwd=folder, env=env)
    assert done.returncode == 0, done.stderr
    return done


def test_offline_there_is_a_verdict_that_says_what_is_missing(tmp_path, hub):
    env = hub.env | {"HF_HOME": str(tmp_path / "models"), "HF_TOKEN": "made-up"}
    done = compare(tmp_path, env)
    assert f"Downloading {pretrained.ENGLISH.name} (91 MB)" in done.stderr
    for said in done.stdout, (tmp_path / "out/report.html").read_text(encoding="utf-8"):
        assert "The pretrained family was left out" in said
    (request,) = hub.requests
    assert request.startswith(f"/{pretrained.ENGLISH.name}/resolve/{pretrained.ENGLISH.revision}/")
    assert "made-up" not in request and "torch" not in request


@slow
def test_a_hub_that_never_answers_costs_seconds(tmp_path, hub):
    hub.is_silent, started = True, time.monotonic()
    code = "from nncourse.compare.pretrained import *\n"
    code += "start_encoder(ENGLISH, [], 'text', Workers(1, quiet=True))"
    done = run(sys.executable, "-c", code, env=hub.env | {"HF_HOME": str(tmp_path)})
    assert "could not be downloaded" in done.stderr and len(hub.requests) == 1
    assert time.monotonic() - started < 60


@slow
def test_a_cached_model_makes_no_request(tmp_path, hub):
    with_only("pretrained", subject_of(reviews(), tmp_path, with_encoder=True), tmp_path / "out")
    code = "from nncourse.compare.pretrained import *\nimport runpy\n"
    code += "start_encoder(ENGLISH, ['a text'], 'text', Workers(1, quiet=True))\n"
    code += "runpy.run_path('out/model.py', run_name='__main__')"
    done = run(sys.executable, "-c", code, cwd=tmp_path, env=hub.env)
    assert "Test skill" in done.stdout and "Downloading" not in done.stderr
    assert hub.requests == []


@slow
def test_the_scores_do_not_depend_on_the_cores(tmp_path):
    reviews().to_csv(tmp_path / "reviews.csv", index=False)
    one, two = (verdict(tmp_path / "reviews.csv", "y", minutes=0.2, cores=n).scores for n in (1, 2))
    assert "pretrained" in one.index
    assert one.drop(columns="cpu_seconds").equals(two.drop(columns="cpu_seconds"))
