"""What the tests of solving on the page share."""

import re

from support import ROOT, nncourse, small_course

from nncourse.grading.exercise import read_exercise

# An instructor's own: its set-up needs libraries and a file that a browser lacks.
OWN = """\
---
jupytext:
  text_representation: {extension: .md, format_name: myst}
kernelspec: {name: python3, display_name: Python 3, language: python}
---

# Exercise 21: Birds

```{code-cell} ipython3
:tags: [setup]

import numpy as np
from scipy import special

from nncourse.data import load_penguins

mass = load_penguins()["body_mass_g"].dropna().to_numpy()
mass = mass / 1000
```

```{code-cell} ipython3
def halved(x):
    return x / 2
```
"""
TASK = """
## Task {number}: {name}

```{{code-cell}} ipython3
:tags: [stub]

def {name}(x):
    raise NotImplementedError
```

:::{{admonition}} Hint 1
Think.
:::

:::{{admonition}} Hint 2
Think again.
:::

```{{code-cell}} ipython3
:tags: [answer]

def {name}(x):
    return {answer}
```

```{{code-cell}} ipython3
:tags: [check]

def check_{name}(student, rng):
    yield call(student.{name}, {argument})
```
"""
OWN_TASKS = [
    ("double", "2 * x", "rng.normal(size=3)"),
    ("share_over", "(mass > x).mean()", "rng.uniform(3, 5)"),
    ("squash", "special.expit(x)", "rng.normal()"),
    ("count", "len(x)", 'open("../data/penguins.csv").readlines()'),
]


def own_course(folder, **more):
    tasks = [
        TASK.format(number=number, name=name, answer=answer, argument=argument)
        for number, (name, answer, argument) in enumerate(OWN_TASKS, start=1)
    ]
    return small_course(folder, solutions__21_birds=OWN + "".join(tasks), **more)


def built(course, **options):
    done = nncourse("build", cwd=course, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def answers_to(exercise):
    tasks = read_exercise(ROOT / "solutions" / f"{exercise}.md").tasks
    return {task.name: task.answer.text for task in tasks}


def graded(notebook, exercise, out):
    """The row of `nncourse grade` for a notebook that is alone in its folder."""
    done = nncourse("grade", notebook.parent, "--exercise", exercise, "--out", out)
    assert done.returncode == 0, done.stdout + done.stderr
    return re.search(rf"{exercise},(\d+),(\d+)", (out / "grades.csv").read_text("utf-8")).groups()
