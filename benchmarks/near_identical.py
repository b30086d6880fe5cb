"""How often near-identical work is missed, and how often honest work is listed.

The class is simulated. Each honest student picks each step of each answer alone, with a few ways
far commoner than the rest, and with habits that a quarter of the class shares.
A copier renames every variable and changes the comments.

    python benchmarks/near_identical.py --students 120 --classes 20
"""

import random
import re
import time

import click

from nncourse.classroom.similarity import Writing, near_identical

# For each task its stub, then its steps, each with the ways of writing it.
CODE = {
    "neuron": [
        ["def neuron(X, w, b):"],
        ["", "X = np.asarray(X)", "X, w = np.array(X), np.array(w)", "n, d = X.shape"],
        [
            "z = X @ w + b",
            "z = np.dot(X, w) + b",
            "z = X.dot(w) + b",
            "z = (X * w).sum(axis=1) + b",
            "z = b + np.matmul(X, w)",
            "z = np.array([np.dot(row, w) + b for row in X])",
            "z = np.einsum('ij,j->i', X, w) + b",
        ],
        [
            "return 1 / (1 + np.exp(-z))",
            "p = 1 / (1 + np.exp(-z))\nreturn p",
            "return 1.0 / (1.0 + np.exp(-z))",
            "return np.exp(z) / (1 + np.exp(z))",
            "from scipy.special import expit\nreturn expit(z)",
            "return (1 + np.e ** -z) ** -1",
        ],
    ],
    "loss": [
        ["def loss(y, p):"],
        [
            "",
            "p = np.clip(p, 1e-12, 1 - 1e-12)",
            "eps = 1e-9\np = np.clip(p, eps, 1 - eps)",
            "y = np.array(y)\np = np.array(p)",
            "assert len(y) == len(p)",
        ],
        [
            "each = y * np.log(p) + (1 - y) * np.log(1 - p)",
            "each = np.log(np.where(y == 1, p, 1 - p))",
            "each = (1 - y) * np.log(1 - p) + y * np.log(p)",
            "each = np.array([np.log(q if t else 1 - q) for t, q in zip(y, p)])",
            "each = np.zeros(len(y))\nfor i in range(len(y)):\n"
            "each[i] = np.log(p[i]) if y[i] == 1 else np.log(1 - p[i])",
        ],
        [
            "return -np.mean(each)",
            "return -each.mean()",
            "return -np.sum(each) / len(y)",
            "return float(-each.sum() / y.size)",
            "mean = sum(each) / len(each)\nreturn -1 * mean",
        ],
    ],
    "train": [
        ["def train(X, y, rate, steps):"],
        [
            "w = np.zeros(X.shape[1])\nb = 0.0",
            "n, d = X.shape\nw, b = np.zeros(d), 0",
            "w = np.zeros(len(X[0]))\nb = 0",
            "w = 0.01 * np.random.randn(X.shape[1])\nb = 0.0",
            "b = 0\nw = np.zeros_like(X[0], dtype=float)",
        ],
        ["for step in range(steps):", "for step in range(1, steps + 1):", "while steps > 0:"],
        [
            "error = neuron(X, w, b) - y",
            "p = neuron(X, w, b)\nerror = p - y",
            "error = 1 / (1 + np.exp(-(X @ w + b))) - y",
            "error = -(y - neuron(X, w, b))",
        ],
        [
            "w -= rate * X.T @ error / len(y)",
            "slope = X.T @ error / len(X)\nw = w - rate * slope",
            "w -= rate * np.dot(X.T, error) / X.shape[0]",
            "w = w - rate * (error[:, None] * X).mean(axis=0)",
            "for j in range(len(w)):\nw[j] -= rate * np.mean(error * X[:, j])",
        ],
        [
            "b -= rate * error.mean()",
            "b = b - rate * np.mean(error)",
            "b -= rate * np.sum(error) / len(y)",
            "shift = sum(error) / len(error)\nb -= shift * rate",
        ],
        ["", "if step % 100 == 0:\nprint(step, loss(y, neuron(X, w, b)))", "print(w, b)"],
        ["return w, b", "return (w, b)", "return w, float(b)"],
    ],
    "accuracy": [
        ["def accuracy(y, p):"],
        [
            "guess = p > 0.5",
            "guess = (p >= 0.5).astype(int)",
            "guess = np.round(p)",
            "guess = np.where(p > 0.5, 1, 0)",
            "guess = np.array([1 if q > 0.5 else 0 for q in p])",
        ],
        [
            "return (guess == y).mean()",
            "return np.mean(guess == y)",
            "return np.sum(guess == y) / len(y)",
            "right = sum(g == t for g, t in zip(guess, y))\nreturn right / len(y)",
            "return 1 - np.abs(guess - y).mean()",
        ],
    ],
}
TEXT = [
    ["The loss", "The training loss", "Our error", "In my run the loss", "The curve"],
    ["goes up", "rises", "diverges", "jumps about", "gets worse", "blows up"],
    ["because", "since", "as", "and that is because", "which happens when"],
    ["the learning rate is", "the step size is", "each step is", "the updates are", "eta is"],
    ["too large,", "too high,", "too big,", "far too great,"],
    ["so", "and so", "which means that", "meaning", "therefore"],
    ["we", "the weights", "gradient descent will", "the parameters", "it can"],
    ["overshoot the minimum.", "jump over the valley.", "miss the lowest point.", "bounce."],
    ["To fix it,", "Instead", "I would", "One should", "Next time"],
    ["use a smaller rate.", "lower it tenfold.", "add a schedule.", "scale the inputs first."],
]
HABITUAL = 0.25  # the share of choices that follow a student's habit
GIVEN = Writing("\n".join(steps[0][0] for steps in CODE.values()))
VARIABLES = re.compile(r"\b(z|p|q|t|n|d|i|j|each|error|guess|slope|step|right)\b(?!\()")


def honest(rng: random.Random) -> dict[str, Writing]:
    habit = rng.randrange(4)  # students with one background agree more often than by chance

    def choose(ways: list[str]) -> str:
        if rng.random() < HABITUAL:
            return ways[habit % len(ways)]
        return rng.choices(ways, [1 / rank for rank in range(1, len(ways) + 1)])[0]

    def pick(steps: list[list[str]]) -> list[str]:
        return list(map(choose, steps))

    work = {task: Writing(code="\n".join(pick(steps))) for task, steps in CODE.items()}
    return work | {"explain": Writing(text=" ".join(pick(TEXT)))}


def disguised(work: dict[str, Writing]) -> dict[str, Writing]:
    def hide(code: str) -> str:
        renamed = VARIABLES.sub(r"my_\1_value", code)
        return renamed.replace("\n", "  # my own work\n\n").replace(" = ", "=")

    return {task: Writing(hide(writing.code), writing.text) for task, writing in work.items()}


def trial(students: int, seed: int) -> tuple[int, int, int]:
    """How many copies there were, how many were found, and how many other pairs were listed."""
    rng = random.Random(seed)
    copies = max(1, students // 40)
    work = {f"{number}": honest(rng) for number in range(students - copies)}
    work |= {f"{number} copied": disguised(work[f"{number}"]) for number in range(copies)}
    pairs = near_identical(work, GIVEN)
    found = sum(pair.second == f"{pair.first} copied" for pair in pairs)
    return copies, found, len(pairs) - found


@click.command()
@click.option("--students", default=120, show_default=True)
@click.option("--classes", default=20, show_default=True)
def main(students: int, classes: int) -> None:
    start = time.process_time()
    copies, found, false = map(sum, zip(*(trial(students, seed) for seed in range(classes))))
    seconds = (time.process_time() - start) / classes
    click.echo(f"{classes} classes of {students}, {seconds:.2f} s each")
    click.echo(f"Copies found: {found} of {copies}. Honest pairs listed: {false}.")


if __name__ == "__main__":
    main()
