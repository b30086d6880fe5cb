"""A small course with one of everything that a reader's progress counts."""

from support import ROOT, nncourse, small_course

PROSE = "A paragraph that is there to give the section some height.\n\n" * 30
LESSON = """\
# {title}

{sections}
## Check yourself

::::{{admonition}} Question 1
:class: quiz
In {title}, what is $x^2$ when `x = 3`?

1. Six
2. Nine

:::{{admonition}} Answer
:class: dropdown
1. **No.** That is twice.
2. **Yes.** Three threes.

Revise: [Middle](#middle).
:::
::::

::::{{admonition}} Question 2
:class: quiz
Is {title} short?

1. It is
2. Not at all

:::{{admonition}} Answer
:class: dropdown
1. **Yes.** Very.
2. **No.** Look again.
:::
::::

**Say it aloud.** Explain {title} to a friend.

## Key points

- Squares grow fast.

```{{code-cell}} ipython3
:tags: [claims]
:jupyter: {{source_hidden: true}}

SEED = 0
assert 3**2 == 9, "three threes"
```
"""
ORAL = """\
### {number}. Why is $y_{number}$ there?

:::{{admonition}} Model answer
:class: dropdown
Because of reason {number}.
:::

Revise: [lesson 2](../lessons/02-layers.md), [Middle](../lessons/02-layers.md#middle).

"""
DRILL = """\
# Curve drill

```{code-cell} ipython3
import matplotlib.pyplot as plt

from nncourse.plot import show

fig, ax = plt.subplots()
show(fig, "drill", alt="Empty axes.", caption="Nothing yet.")
```
"""
RUNS = """\
from nncourse.explorable import Explorable


def explore():
    run = dict.fromkeys(["loss", "val_loss", "accuracy", "val_accuracy"], [0.9, 0.5])
    chart = {
        cause: {"name": cause, "sign": "A sign.", "fix": fix, "purpose": "A purpose."}
        for cause, fix in {"healthy": "Leave it", "overfitting": "Stop early"}.items()
    }
    case = {"cause": "healthy", "classes": 2, "run": run, "after": run, "outcome": "Good."}
    case["evidence"] = dict.fromkeys(chart, "it falls")
    cases = [case | {"id": name} for name in "abc"]
    words = {"guide": "Diagnose.", "question": "Why?", "answer": "So."}
    return Explorable(kind="drill", data={"chart": chart, "cases": cases}, **words)
"""


def build_course(folder):
    def real(name):
        return (ROOT / f"{name}.md").read_text(encoding="utf-8")

    sections = "".join(f"## {name}\n\n{PROSE}" for name in ("Opening", "Middle", "Close"))
    oral = "".join(ORAL.format(number=number) for number in range(1, 8))
    small_course(
        folder,
        lessons__01_neuron=LESSON.format(title="Neurons", sections=sections),
        solutions__01_neuron=real("solutions/01-neuron"),
        lessons__02_layers=LESSON.format(title="Layers", sections=sections),
        lessons__progress=real("lessons/progress"),
        lessons__review=real("lessons/review"),
        lessons__curve_drill=DRILL,
        teaching__oral_exam=f"# Oral exam\n\n## Part 1\n\n{oral}",
    )
    for name in ("glossary", "03-activations", "04-hidden-features"):  # linked to, but left out
        (folder / "lessons" / f"{name}.md").write_text("# Left out\n")
    (folder / "explorables").mkdir()
    (folder / "explorables" / "drill.py").write_text(RUNS)
    done = nncourse("build", cwd=folder)
    assert done.returncode == 0, done.stdout + done.stderr
    return folder
