"""Train mljar-supervised with its defaults, in its own environment, and time one-row predictions.

Arguments: the table, the target, the metric, the threshold, then the attributes. Prints JSON.
"""

import json
import sys
import time
import timeit

import pandas as pd
from supervised import AutoML

FULL_NAMES = {
    "dpr": "demographic_parity_ratio",
    "dpd": "demographic_parity_difference",
    "eor": "equalized_odds_ratio",
    "eod": "equalized_odds_difference",
    "glr": "group_loss_ratio",
}

path, target, metric, threshold, *sensitive = sys.argv[1:]
table = pd.read_csv(path)
X, y = table.drop(columns=[target, *sensitive]), table[target]
task = "regression"
if metric != "glr":
    task = "binary_classification" if y.nunique() == 2 else "multiclass_classification"
    y = y.astype("category").cat.codes
model = AutoML(
    ml_task=task, fairness_metric=FULL_NAMES[metric], fairness_threshold=float(threshold)
)
model.fit(X, y, sensitive_features=table[sensitive].astype(str))
trained_at = time.time()
row_seconds = sorted(timeit.repeat(lambda: model.predict(X[:1].copy()), number=1, repeat=31))[15]
print(json.dumps({"trained_at": trained_at, "row_seconds": row_seconds}))
