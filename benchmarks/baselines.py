"""What speed.py sets fairautoml against. Each is a process: `baselines.py NAME ARGS`."""

import sys
import time

import numpy as np
import pandas as pd


def lightgbm_fit(path: str) -> None:
    """Read the table and fit one early-stopped LightGBM, with its defaults, on the cores given."""
    import lightgbm

    table = pd.read_csv(path).drop(columns="group")
    table = table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))
    y, cut = table.pop("outcome"), len(table) * 4 // 5
    started = time.perf_counter()
    train = lightgbm.Dataset(table[:cut], y[:cut])
    stop = lightgbm.early_stopping(20, verbose=False)
    held = [train.create_valid(table[cut:], y[cut:])]
    lightgbm.train({"objective": "binary", "verbose": -1}, train, 2000, held, callbacks=[stop])
    print(time.perf_counter() - started)


def bare_predict(run: str, path: str, output: str) -> None:
    """pandas in and out, and between them the model's own learners, with no checks."""
    from fairautoml import load
    from fairautoml.data.features import CategoryFeature, NumberFeature

    model, table = load(run), pd.read_csv(path)
    columns = []
    for feature in model.encoder.features:
        if isinstance(feature, CategoryFeature):
            columns.append(pd.Index(feature.levels).get_indexer(table[feature.name].fillna("")))
        elif isinstance(feature, NumberFeature):
            columns.append((table[feature.name] - feature.centre) / feature.spread)
    chances = 1 / (1 + np.exp(-model.scores(np.column_stack(columns).astype(np.float32))[:, 0]))
    added = {
        "prediction": (chances > 0.5) * 1,
        "probability_0": 1 - chances,
        "probability_1": chances,
    }
    table.assign(**added).to_csv(output, index=False)


def metric_frame(path: str) -> None:
    """fairlearn's group rates with 100 bootstrap rounds."""
    from fairlearn import metrics

    table = pd.read_csv(path)
    rates = (metrics.selection_rate, metrics.true_positive_rate, metrics.false_positive_rate)
    frame = metrics.MetricFrame(
        metrics={rate.__name__: rate for rate in rates},
        y_true=table.outcome,
        y_pred=table.prediction,
        sensitive_features=table.group,
        n_boot=100,
        ci_quantiles=[0.025, 0.975],
        random_state=0,
    )
    print(frame.ratio_ci())


if __name__ == "__main__":
    {each.__name__: each for each in (lightgbm_fit, bare_predict, metric_frame)}[sys.argv[1]](
        *sys.argv[2:]
    )
