"""fairautoml beside mljar-supervised and AutoGluon, in turn on one core."""

import json
import statistics
import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from sklearn.metrics import log_loss, root_mean_squared_error
from tasks import HERE, Task
from timing import Row, timed, trained, versus

import fairautoml


def run_peer(python: Path, script: str, *arguments: object) -> tuple[float, dict[str, float]]:
    """The seconds until it had trained, and what it printed."""
    timing = timed(python, HERE / script, *arguments, cores=1)
    printed = json.loads(timing.printed.splitlines()[-1])
    return printed["trained_at"] - timing.started, printed


def against_mljar(tasks: list[Task], python: Path, repeats: int) -> Iterator[Row]:
    ratios, rows = [], []
    for task in tasks:
        seen, _ = task.split(seed=0)
        seen.to_csv("task.csv", index=False)
        arguments = ["task.csv", task.target, task.metric, task.threshold, *task.sensitive]
        # In turns, so that a slow spell of the machine falls on both.
        turns = [
            (
                trained("task.csv", *task.options, cores=1).seconds,
                *run_peer(python, "mljar_peer.py", *arguments),
            )
            for _ in range(repeats)
        ]
        own, others, printed = zip(*turns, strict=True)
        ours, seconds = statistics.median(own), statistics.median(others)
        predict = partial(fairautoml.load("run").predict, seen[:1])
        rows.append(1000 * statistics.median(timeit.repeat(predict, number=1, repeat=101)))
        ratios.append(seconds / ours)
        yield (
            f"`train`, {task.name}",
            "10× mljar, if it mitigates",
            f"{ratios[-1]:.1f}× {versus(ours, seconds)}; one row "
            + versus(rows[-1], printed[-1]["row_seconds"] * 1000, "ms"),
        )
    yield "`train`, geometric mean", "20× mljar", f"{statistics.geometric_mean(ratios):.1f}×"
    yield "one row through a loaded model, at worst", "under 2 ms", f"{max(rows):.2f} ms"


def loss_on(unseen: pd.DataFrame, target: str) -> float:
    model = fairautoml.load("run")
    if not model.target.labels:
        return root_mean_squared_error(unseen[target], model.predict(unseen))
    return log_loss(unseen[target], model.predict_proba(unseen), labels=model.classes_)


def against_autogluon(
    tasks: list[Task], python: Path, repeats: int, modes: list[str]
) -> Iterator[Row]:
    """With no attribute, once for each target, on as many splits as `repeats`."""
    runs = []
    for task in {(task.data, task.target): task for task in reversed(tasks)}.values():
        for seed in range(repeats):
            seen, unseen = (rows.drop(columns=task.sensitive) for rows in task.split(seed))
            seen.to_csv("seen.csv", index=False)
            unseen.to_csv("unseen.csv", index=False)
            kind = (
                "regression"
                if task.metric == "glr"
                else "binary"
                if task.positive
                else "multiclass"
            )
            seconds, theirs = run_peer(
                python, "autogluon_peer.py", "seen.csv", "unseen.csv", task.target, kind
            )
            for mode in modes:
                ours = trained("seen.csv", "--target", task.target, "--mode", mode, cores=1)
                runs.append(
                    (
                        mode,
                        task.name,
                        loss_on(unseen, task.target) / theirs["loss"],
                        seconds / ours.seconds,
                    )
                )
    table = pd.DataFrame(runs, columns=["mode", "task", "loss", "speed"])
    for mode, own in table.groupby("mode", sort=False):
        losses = own.groupby("task").loss.mean()
        for task, speed in own.groupby("task").speed.agg(statistics.geometric_mean).items():
            yield (
                f"loss over AutoGluon's, {mode}, {task}",
                "",
                f"{losses[task]:.4f}, at {speed:.2f}× its speed",
            )
        yield (
            f"loss over AutoGluon's, {mode}",
            "0.99" if mode == "advanced" else "0.997; worst 1.005; at 10× its speed",
            f"{losses.mean():.4f}; worst {losses.max():.4f} ({losses.idxmax()}); at "
            f"{statistics.geometric_mean(own.speed):.1f}× its speed",
        )
