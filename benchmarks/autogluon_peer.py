"""Train AutoGluon's default preset, less its neural networks, in its own environment.

Arguments: the training table, the unseen table, the target and the task. Prints JSON.
"""

import json
import sys
import time

import pandas as pd
from autogluon.tabular import TabularPredictor

seen, unseen, target, task = sys.argv[1:]
metric = "root_mean_squared_error" if task == "regression" else "log_loss"
model = TabularPredictor(target, problem_type=task, eval_metric=metric, verbosity=0)
model.fit(pd.read_csv(seen), excluded_model_types=["NN_TORCH", "FASTAI"], num_cpus=1)
trained_at = time.time()
loss = -model.evaluate(pd.read_csv(unseen), auxiliary_metrics=False)[metric]
print(json.dumps({"trained_at": trained_at, "loss": loss}))
