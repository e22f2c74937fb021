"""Repeat the experiments of Wenxuan Huang's thesis (2022) with `select_samples`.

Exits 1 if a figure that should reproduce is outside its tolerance.
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import mutual_info_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tasks import SAMPLE
from threadpoolctl import threadpool_limits

from fairautoml import select_samples

Data = tuple[pd.DataFrame, pd.Series, pd.Series]  # features, target, attribute
Pair = tuple[float, float]  # accuracy, and mutual information in nats

# Rows added and method: the thesis's figures, and the tolerances of those that should reproduce.
COMPAS: dict[tuple[int, str], tuple[Pair, Pair | None]] = {
    (4300, "random"): ((0.681, 0.0267), (0.010, 0.004)),
    (4300, "mc"): ((0.681, 0.0267), (0.010, 0.004)),
    (4300, "covariance"): ((0.681, 0.0267), (0.010, 0.004)),
    (1000, "random"): ((0.670, 0.0224), (0.012, 0.005)),
    (1000, "mc"): ((0.649, 0.0151), (0.015, 0.004)),
    (1000, "covariance"): ((0.654, 0.0213), None),
    (200, "random"): ((0.635, 0.0172), (0.030, 0.006)),
    (200, "mc"): ((0.566, 0.0077), (0.030, 0.005)),
    (200, "covariance"): ((0.585, 0.0118), None),
}
SMALL_ROWS, SMALL_ADDED = 500, 30


def measure(draw: Callable[[int], Data], added: int, method: str, splits: int) -> Pair:
    figures = []
    for seed in range(splits):
        X, X_held, y, y_held, group, group_held = train_test_split(
            *draw(seed), test_size=0.25, random_state=seed
        )
        rows = select_samples(
            X,
            y,
            sensitive_features=group.to_numpy(),
            n_samples=added,
            method=method,
            random_state=seed,
        )
        model = make_pipeline(StandardScaler(), LogisticRegression(C=1))
        predicted = model.fit(X.iloc[rows], y.iloc[rows]).predict(X_held)
        figures.append(((predicted == y_held).mean(), mutual_info_score(group_held, predicted)))
    accuracy, information = np.mean(figures, axis=0)
    return accuracy, information


def planted(agreement: float) -> Callable[[int], Data]:
    """The target is the attribute. One feature partly agrees with it; four are noise."""

    def draw(seed: int) -> Data:
        rng = np.random.default_rng(seed)
        group = pd.Series(rng.integers(2, size=SMALL_ROWS))
        X = pd.DataFrame(rng.integers(2, size=(SMALL_ROWS, 4))).add_prefix("noise ")
        return (
            X.assign(planted=group.where(rng.random(SMALL_ROWS) < agreement, 1 - group)),
            group,
            group,
        )

    return draw


def adult() -> Callable[[int], Data]:
    table = pd.read_csv(SAMPLE)
    X = pd.get_dummies(table.drop(columns=["income", "gender"]), dtype=float)

    def draw(seed: int) -> Data:
        rows = table.sample(SMALL_ROWS, random_state=seed).index
        return X.loc[rows], table.income[rows], table.gender[rows]

    return draw


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compas", type=Path, help="the normalized COMPAS table of 5,875 rows")
    parser.add_argument("--splits", type=int, default=100)
    asked = parser.parse_args()
    table = pd.read_csv(asked.compas)
    compas = table.drop(columns=["race", "two_year_recid"]), table.two_year_recid, table.race

    missed = False
    print(
        "| rows added | method | thesis: accuracy, MI | ours | tolerance | within |\n"
        + "|---" * 6
        + "|"
    )
    for (added, method), (thesis, tolerance) in COMPAS.items():
        ours = measure(lambda seed: compas, added, method, asked.splits)
        is_within = tolerance is None or (np.abs(np.subtract(ours, thesis)) <= tolerance).all()
        missed |= not is_within
        check = (
            f"±{tolerance[0]:.3f}, ±{tolerance[1]:.3f} | {'yes' if is_within else 'NO'}"
            if tolerance
            else "none | "
        )
        print(f"| {added:,} | {method} | {shown(thesis)} | {shown(ours)} | {check} |")

    methods = ("random", "mc", "mc-sum", "covariance")
    print(f"\n| table | {' | '.join(methods)} |\n" + "|---" * 5 + "|")
    small = {f"planted, {share:.0%}": planted(share) for share in (0.9, 0.7, 0.5)} | {
        "Adult": adult()
    }
    for name, draw in small.items():
        cells = [shown(measure(draw, SMALL_ADDED, method, asked.splits)) for method in methods]
        print(f"| {name} | {' | '.join(cells)} |")
    sys.exit(int(missed))


def shown(figures: Pair) -> str:
    return f"{figures[0]:.3f}, {figures[1]:.4f}"


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
