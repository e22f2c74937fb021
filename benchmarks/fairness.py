"""How often the chosen model is fair on rows it never saw, and at what loss.

The held-back rows are measured by fairlearn and scikit-learn, not by fairautoml.
"""

import argparse
import warnings
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from fairlearn import metrics
from sklearn.metrics import log_loss, root_mean_squared_error
from tasks import SAMPLE_TASKS, Task, read_tasks

from fairautoml import FairAutoMLClassifier, FairAutoMLRegressor, FairAutoMLWarning

# What a metric compares, by its name without the last letter, which says ratio or difference.
RATES = {
    "dp": [metrics.selection_rate],
    "eo": [metrics.true_positive_rate, metrics.false_positive_rate],
    "eop": [metrics.true_positive_rate],
    "fpr": [metrics.false_positive_rate],
    "gl": [root_mean_squared_error],
    "mp": [metrics.mean_prediction],
}


def gaps(task: Task, truth: Any, predicted: Any, unseen: pd.DataFrame) -> Iterator[float]:
    attributes = [unseen[name] for name in task.sensitive]
    if task.more.get("intersect"):
        attributes.append(unseen[task.sensitive].astype(str).agg(" & ".join, axis=1))
    for groups, rate in product(attributes, RATES[task.metric[:-1]]):
        rates = metrics.MetricFrame(
            metrics=rate, y_true=truth, y_pred=predicted, sensitive_features=groups
        ).by_group
        top = rates[task.more["reference"]] if "reference" in task.more else rates.max()
        yield rates.min() / top if task.metric.endswith("r") else top - rates.min()


def run(task: Task, seed: int, options: dict[str, Any]) -> dict[str, Any]:
    seen, unseen = task.split(seed)
    options = options | task.more | {"metric": task.metric, "threshold": task.threshold}
    is_regression = task.metric in ("glr", "mpr")
    if "reference" in task.more:
        options["favourable"] = task.positive
    if is_regression:
        model: Any = FairAutoMLRegressor(**options)
    else:
        model = FairAutoMLClassifier(positive=task.positive, **options)
    model.fit(seen.drop(columns=task.target), seen[task.target], sensitive_features=task.sensitive)
    features, truth = unseen.drop(columns=[task.target, *task.sensitive]), unseen[task.target]
    predicted = model.predict(features)

    if is_regression:
        row = {"loss": root_mean_squared_error(truth, predicted)}
        is_useful = row["loss"] < truth.std()
        values = list(gaps(task, truth, predicted, unseen))
    else:
        row = {"loss": log_loss(truth, model.predict_proba(features), labels=model.classes_)}
        row["accuracy"] = (truth == predicted).mean()
        is_useful = row["accuracy"] > truth.value_counts(normalize=True).max()
        if "select_rate" in task.more:
            is_positive = truth.astype(str) == task.positive
            is_useful = (
                is_positive[predicted.astype(str) == task.positive].mean() > is_positive.mean()
            )
        labels = model.model_.target.labels
        values = [
            gap
            for label in (labels[1:] if len(labels) == 2 else labels)
            for gap in gaps(task, truth == label, predicted == label, unseen)
        ]
    is_ratio = task.metric.endswith("r")
    row["fairness"] = min(values) if is_ratio else max(values)
    meets = row["fairness"] >= task.threshold if is_ratio else row["fairness"] <= task.threshold
    said = model.leaderboard_.iloc[0]
    return row | {
        "task": task.name,
        "fair": meets and is_useful,
        "said_loss": said.loss,
        "said_fairness": said.fairness,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=Path, default=SAMPLE_TASKS)
    parser.add_argument("--seeds", type=int, nargs="+", default=list(range(10)))
    parser.add_argument("--mode", default="basic")
    parser.add_argument("--strict", action="store_true")
    asked = parser.parse_args()
    warnings.simplefilter("ignore", FairAutoMLWarning)
    options = {"mode": asked.mode, "strict": asked.strict}
    rows = [run(task, seed, options) for task in read_tasks(asked.tasks) for seed in asked.seeds]
    print(pd.DataFrame(rows).groupby("task", sort=False).mean().round(4).to_string())


if __name__ == "__main__":
    main()
