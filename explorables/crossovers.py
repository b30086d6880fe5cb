"""Lesson 19's study: which family leads, by the kind and the amount of data."""

from collections.abc import Iterator

from nncourse.explorable import Explorable
from nncourse.frames import Control, Item, axis, frames, key, mark, note, panel, readout
from nncourse.studies import load_curve_results

NAMES = {"linear": "linear", "forest": "forest", "boosting": "boosting", "mlp": "MLP", "cnn": "CNN"}


def explore() -> Explorable:
    results = load_curve_results()
    skill = results.groupby(["data", "n_train", "family"])["skill"].agg(["mean", "min", "max"])
    sets, sizes = list(results["data"].unique()), sorted(results["n_train"].unique().tolist())
    leader = skill["mean"].unstack("family").idxmax(axis=1).map(NAMES)
    first, last = sizes[0], sizes[-1]
    overtaken = next(rows for rows in sizes if leader["diamonds", rows] != "linear")
    signals = skill.loc["signals", "mean"].unstack("family")
    lead = signals["cnn"] - signals.drop(columns="cnn").max(axis=1)
    clear = lead.index[lead > 0.1][0]
    assert first < min(overtaken, clear) and leader["diamonds", last] != "linear"

    def curves(data: str) -> Iterator[Item]:
        low, high = skill.loc[data, "min"].min(), skill.loc[data, "max"].max()
        yield {"is": "zoom", "panel": 0, "y": [low, high + 0.04 * (high - low)]}
        for family, name in NAMES.items():
            if family in skill.loc[data, first].index:
                runs = skill.loc[data].xs(family, level="family")
                means, edge = runs["mean"], [*runs["min"], *runs["max"].iloc[::-1]]
                yield mark("area", sizes + sizes[::-1], edge, family, opacity=0.1)
                dashed = family in ("linear", "boosting")
                yield mark("line", means.index, means, family, dashed=dashed)
                yield key(name, family, dashed)

    def chosen(data: str, rows: int) -> Iterator[Item]:
        here = skill.loc[data, rows]
        yield mark("line", rows, [-1, 2], "muted", width=1)
        for family, name in NAMES.items():
            if family in here.index:
                yield mark("dots", rows, here["mean"][family], family, radius=4.5)
                yield readout(name, f"{here['mean'][family]:.3f}", family)
            else:
                yield readout(name, "not run", family)
        best, second = here["mean"].nlargest(2).index
        folds = results[(results["data"] == data) & (results["n_train"] == rows)]
        paired = folds.pivot(index="fold", columns="family", values="skill")
        wins = (paired[best] > paired[second]).sum()
        yield note(
            f"Best mean: {NAMES[best]}. Second: {NAMES[second]}. Between those two, "
            f"{NAMES[best]} wins {wins} of {len(paired)} folds."
        )

    controls = {
        "data": Control("Data", sets, "diamonds", menu=True),
        "rows": Control("Training rows", sizes, first, "{:,}"),
    }
    plot = panel(
        "Skill against the number of training rows",
        axis("training rows", 0.85 * first, 1.2 * last, log=True, ticks=sizes),
        axis("skill", 0, 1),
        0.7,
    )
    return Explorable(
        kind="frames",
        guide="Choose the data, then give every family more rows to train on.",
        caption="Lines are means over folds, and bands run from the worst fold to the best. "
        "Each data set has its own vertical scale. A narrow lead may be luck.",
        question="On diamonds, how many rows does it take for the linear model to lose the lead? "
        "On signals, how many before the CNN is 0.1 ahead of every other family?",
        answer=f"On diamonds, the lead passes to {leader['diamonds', overtaken]} at {overtaken:,} "
        f"rows. On signals, the CNN is {lead[clear]:.2f} ahead at {clear:,} rows, where with "
        f"{first} it was within {abs(lead[first]):.3f} of the best of the rest. A comparison at "
        "one size says little about another.",
        data=frames(controls, [plot], curves, chosen),
    )
