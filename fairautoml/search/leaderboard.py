"""The leaderboard as a table."""

from typing import Any

import numpy as np
import pandas as pd

from fairautoml.search.record import ModelRecord, RunRecord


def leaderboard(run: RunRecord) -> pd.DataFrame:
    return pd.DataFrame([_row(run, model) for model in run.ranked])


def _row(run: RunRecord, model: ModelRecord) -> dict[str, Any]:
    figures = model.assessment
    row = {
        "name": model.name,
        "family": model.family,
        "mitigation": model.mitigation or "none",
        "loss": model.loss,
        "fairness": figures.fairness,
        "fair": model.status.meets,
        "best": model.name == run.best,
        "seconds": round(model.seconds, 3),
        "clears_margin": model.status.clears,
    }
    row["status"] = model.status.word
    if run.data.labels:
        row |= {
            name: figures.performance.metrics[name] for name in ("accuracy", "auc", "precision")
        }
    if len(run.data.labels) == 2:
        row |= {"recall": figures.performance.metrics["recall"], "selected": figures.share_selected}
    for attribute, fairness in zip(
        figures.attributes, figures.by_attribute(run.standard), strict=True
    ):
        row[f"fairness_{attribute.name}"] = fairness.value
        row[f"low_{attribute.name}"] = fairness.low
        row[f"high_{attribute.name}"] = fairness.high
        for group, standing in attribute.standings.items():
            row[f"underprivileged_{attribute.name}={group}"] = standing and standing.ratio
    return {name: np.nan if value is None else value for name, value in row.items()}
