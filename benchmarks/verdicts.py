"""How often "Fair" is false, on tables whose generator can draw a large fresh sample.

The fresh rows are measured with pandas alone.
"""

import argparse
import warnings
from typing import Any

import joblib
import numpy as np
import pandas as pd

from fairautoml import FairAutoMLClassifier

KINDS = ("independent", "copies", "oversampling", "many rows", "small groups", "rare positives")
FRESH_PEOPLE = 100_000
LARGE_GROUP = 2000
BARS = (("dpr", 0.8), ("dpd", 0.1), ("eod", 0.15))


class World:
    """People whose group shifts some features, and through them the outcome."""

    def __init__(self, kind: str, seed: int) -> None:
        self.kind, self.rng = kind, np.random.default_rng([KINDS.index(kind), seed])
        rng = self.rng
        self.shares = [0.7, 0.24, 0.06] if kind == "small groups" else [0.5, 0.5]
        self.shifts = rng.uniform(0, 1.2) * rng.normal(0, 0.5, (len(self.shares), 6))
        self.weights = rng.normal(0, 0.7, 6)
        self.weights *= rng.uniform(1.2, 2.2) / np.linalg.norm(self.weights)
        # About 3% to 9% of people are positive, 25%, or 35% to 55%.
        offsets = {"rare positives": (-4.6, -3.2), "oversampling": (-2, -1.2)}
        self.offset = rng.uniform(*offsets.get(kind, (-1, 0.3)))

    def people(self, count: int, visits: int = 1) -> pd.DataFrame:
        """The last two features and the outcome vary from visit to visit."""
        rng = self.rng
        group = rng.permutation(
            np.searchsorted(np.cumsum(self.shares), np.arange(count) / count, "right")
        )
        own, luck = rng.normal(size=(count, 6)), rng.normal(0, 1.2, count)
        person = np.repeat(np.arange(count), visits)
        X = own[person]
        X[:, 4:] = rng.normal(size=(len(person), 2))
        X = (X + self.shifts[group[person]]).round(3)
        score = X @ self.weights + 0.5 * X[:, 0] * (X[:, 1] > 0) + self.offset + luck[person]
        y = (score > rng.logistic(0, 0.6, len(person))).astype(int)
        return pd.DataFrame(X).add_prefix("x").assign(group=group[person], y=y)

    def table(self, count: int) -> pd.DataFrame:
        rng = self.rng
        table = self.people(count, int(rng.integers(2, 7)) if self.kind == "many rows" else 1)
        if self.kind == "copies":
            table = pd.concat([table, table.sample(frac=rng.choice([0.5, 1]), random_state=rng)])
        if self.kind == "oversampling":
            more = max(1, len(table) - 2 * int(table.y.sum()))
            table = pd.concat(
                [table, table[table.y == 1].sample(more, replace=True, random_state=rng)]
            )
        return table.sample(frac=1, random_state=rng, ignore_index=True)


def meets(metric: str, bar: float, fresh: pd.DataFrame) -> bool:
    strata = [fresh] if "dp" in metric else [rows for _, rows in fresh.groupby("y")]
    rates = [rows.groupby("group").selected.mean() for rows in strata]
    if metric == "dpr":
        return bool(rates[0].min() >= bar * rates[0].max())
    return bool(max(each.max() - each.min() for each in rates) <= bar)


def run(kind: str, seed: int, families: str) -> dict[str, Any]:
    warnings.simplefilter("ignore")
    world = World(kind, seed)
    count = (1200, 2 * LARGE_GROUP)[seed % 2]
    metric, bar = BARS[seed // 2 % len(BARS)]
    table = world.table(count)
    model = FairAutoMLClassifier(metric=metric, threshold=bar, families=families, n_jobs=1)
    row = {
        "kind": kind,
        "seed": seed,
        "metric": metric,
        "large": count * min(world.shares) >= LARGE_GROUP,
    }
    try:
        model.fit(table.drop(columns="y"), table.y, sensitive_features="group")
    except ValueError:
        return row | {"status": "refused"}
    fresh, best = world.people(FRESH_PEOPLE), model.leaderboard_.iloc[0]
    fresh["selected"] = model.predict(fresh)
    return row | {
        "status": best.status,
        "best": best["name"],
        "holds": meets(metric, bar, fresh),
        "overstated": best.accuracy - (fresh.selected == fresh.y).mean(),
    }


def summary(runs: pd.DataFrame) -> pd.Series:
    fair, large = runs[runs.status == "fair"], runs[runs.large]
    return pd.Series(
        {
            "runs": len(runs),
            "Fair": len(fair),
            "of which miss": int(fair.holds.eq(False).sum()),
            "accuracy overstated, points": round(100 * fair.overstated.mean(), 2),
            "Fair, of large": f"{(large.status == 'fair').sum()} of {len(large)}",
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=120, help="for each kind")
    parser.add_argument("--families", default="Linear,LightGBM")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--log", help="a CSV file for the runs")
    asked = parser.parse_args()
    seeds = range(asked.first_seed, asked.first_seed + asked.seeds)
    jobs = (joblib.delayed(run)(kind, seed, asked.families) for seed in seeds for kind in KINDS)
    runs = pd.DataFrame(joblib.Parallel(asked.jobs)(jobs))
    if asked.log:
        runs.to_csv(asked.log, index=False)
    by_kind = {kind: summary(runs[runs.kind == kind]) for kind in KINDS}
    print(pd.DataFrame(by_kind | {"all": summary(runs)}).T.to_string())


if __name__ == "__main__":
    main()
