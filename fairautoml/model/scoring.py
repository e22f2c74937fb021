"""Predict for a whole file, one chunk at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import fold, quote
from fairautoml.data.features import Surprises, describe_surprises
from fairautoml.data.files.reading import read_chunks
from fairautoml.data.files.writing import write_table
from fairautoml.data.table import Table
from fairautoml.metrics.scores import probabilities
from fairautoml.model.model import Model

_REASONS = 4


@dataclass
class Scored:
    rows: int = 0
    notes: list[str] = field(default_factory=list)


def score_file(
    model: Model, source: Path, encoding: str | None, output: Path, explain: bool
) -> Scored:
    if source.exists() and output.exists() and output.samefile(source):
        raise FairAutoMLError(
            f"--output must not be the input file, {source}. Choose another name."
        )
    scored = Scored()
    write_table(output, _scored_chunks(model, read_chunks(source, encoding), explain, scored))
    return scored


def _scored_chunks(
    model: Model, chunks: Iterable[Table], explain: bool, scored: Scored
) -> Iterator[pd.DataFrame]:
    surprises: Surprises = Counter()
    for table in chunks:
        matrix = model.encoder.encode(table, surprises)
        added = _answer_columns(model, matrix) | (_reason_columns(model, matrix) if explain else {})
        renamed = _out_of_the_way(table.names, list(added))
        scored.rows += len(table)
        yield pd.concat(
            [table.frame.rename(columns=renamed), pd.DataFrame(added, table.frame.index)], axis=1
        )
    moved = [
        f"The input's {quote(old)} column is kept as {quote(new)}." for old, new in renamed.items()
    ]
    scored.notes = [*table.notes, *moved, *describe_surprises(surprises)]


def _answer_columns(model: Model, matrix: Array) -> dict[str, Array]:
    scores = model.scores(matrix)
    columns = {"prediction": model.answers(scores)}
    if model.target.labels:
        chances, names = probabilities(scores), model.target.label_names
        columns |= {f"probability_{names[code]}": chances[:, code] for code in model.class_order}
    return columns


def _reason_columns(model: Model, matrix: Array) -> dict[str, Array]:
    contributions = model.reasons(matrix)[:, :-1]
    largest = np.argsort(-np.abs(contributions), axis=1, kind="stable")[:, :_REASONS]
    names, columns = np.array(model.features, dtype=object), {}
    for rank, places in enumerate(largest.T, 1):
        columns[f"reason_{rank}"] = names[places]
        columns[f"reason_{rank}_shap"] = contributions[np.arange(len(places)), places]
    return columns


def _out_of_the_way(own: list[str], added: list[str]) -> dict[str, str]:
    """New names for input columns that clash with ours, whose names scripts rely on."""
    ours = {fold(name) for name in added}
    taken, renamed = ours | {fold(name) for name in own}, {}
    for name in own:
        if fold(name) in ours:
            renamed[name] = name
            while fold(renamed[name]) in taken:
                renamed[name] += "_input"
            taken.add(fold(renamed[name]))
    return renamed
