"""How often the chosen model is fair on rows it never saw, and at what loss.

The held-back rows are measured by fairlearn and scikit-learn, not by fairautoml.
"""

import argparse
import warnings
from pathlib import Path
from typing import Any

import pandas as pd
from fairlearn import metrics
from sklearn.metrics import log_loss, root_mean_squared_error
from tasks import SAMPLE_TASKS, Task, read_tasks

from fairautoml import FairAutoMLClassifier, FairAutoMLRegressor, FairAutoMLWarning

MEASURES = {
    "dpr": metrics.demographic_parity_ratio,
    "dpd": metrics.demographic_parity_difference,
    "eor": metrics.equalized_odds_ratio,
    "eod": metrics.equalized_odds_difference,
}


def run(task: Task, seed: int, options: dict[str, Any]) -> dict[str, Any]:
    seen, unseen = task.split(seed)
    options = options | {"metric": task.metric, "threshold": task.threshold}
    if task.metric == "glr":
        model: Any = FairAutoMLRegressor(**options)
    else:
        model = FairAutoMLClassifier(positive=task.positive, **options)
    model.fit(seen.drop(columns=task.target), seen[task.target], sensitive_features=task.sensitive)
    features, truth = unseen.drop(columns=[task.target, *task.sensitive]), unseen[task.target]
    predicted, groups = model.predict(features), [unseen[name] for name in task.sensitive]

    if task.metric == "glr":
        row = {"loss": root_mean_squared_error(truth, predicted)}
        is_useful = row["loss"] < truth.std()
        frame = {"metrics": root_mean_squared_error, "y_true": truth, "y_pred": predicted}
        values = [metrics.MetricFrame(**frame, sensitive_features=each).ratio() for each in groups]
    else:
        row = {"loss": log_loss(truth, model.predict_proba(features), labels=model.classes_)}
        row["accuracy"] = (truth == predicted).mean()
        is_useful = row["accuracy"] > truth.value_counts(normalize=True).max()
        labels = model.model_.target.labels
        values = [
            MEASURES[task.metric](truth == label, predicted == label, sensitive_features=each)
            for label in (labels[1:] if len(labels) == 2 else labels)
            for each in groups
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
