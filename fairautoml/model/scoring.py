"""Predict for a whole file, one chunk at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import fold, quote
from fairautoml.base.options import Options
from fairautoml.data.answers import Answers
from fairautoml.data.features import Surprises, describe_surprises
from fairautoml.data.files.reading import read_chunks
from fairautoml.data.files.writing import write_table
from fairautoml.data.table import TEXT, Column, Table
from fairautoml.metrics.decisions import Rule, decide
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


def score_for_audit(
    model: Model, table: Table, outcome: Column | None, options: Options, weights: Array | None
) -> Answers:
    """At the model's own cut-off, unless the options ask for another."""
    target, surprises = model.target, Surprises()
    if options.positive is not None and target.favoured(options.positive) != 1:
        raise FairAutoMLError(f"{model.name} has its own positive label. Leave out --positive.")
    if (options.cutoff is not None or options.select_rate) and model.cutoff is None:
        raise FairAutoMLError("--cutoff and --select-rate are for two classes.")
    scores = model.scores(model.encoder.encode(table, surprises))
    truth, notes = target.encode(outcome) if outcome else None, describe_surprises(surprises)
    if not target.labels:
        return Answers(target, truth, scores[:, 0], notes)
    rule = Rule(model.cutoff if options.cutoff is None else options.cutoff, options.select_rate)
    chances, cutoff = probabilities(scores), rule.cutoff_for(scores, weights)
    return Answers(target, truth, decide(chances, cutoff).astype(float), notes, cutoff, chances)


def _scored_chunks(
    model: Model, chunks: Iterable[Table], explain: bool, scored: Scored
) -> Iterator[pd.DataFrame]:
    surprises: Surprises = Counter()
    for table in chunks:
        matrix = model.encoder.encode(table, surprises)
        scores = model.scores(matrix)
        added = _answer_columns(model, scores)
        added |= _reason_columns(model, matrix, scores) if explain else {}
        renamed = _out_of_the_way(table.names, list(added))
        scored.rows += len(table)
        yield pd.concat(
            [table.frame.rename(columns=renamed), pd.DataFrame(added, table.frame.index)], axis=1
        )
    moved = [
        f"The input's {quote(old)} column is kept as {quote(new)}." for old, new in renamed.items()
    ]
    scored.notes = [*table.notes, *moved, *describe_surprises(surprises)]


def _answer_columns(model: Model, scores: Array) -> dict[str, Any]:
    columns = {"prediction": model.answers(scores)}
    if model.target.labels:
        chances, names = probabilities(scores), model.target.label_names
        columns |= {f"probability_{names[code]}": chances[:, code] for code in model.class_order}
    return columns


def _reason_columns(model: Model, matrix: Array, scores: Array) -> dict[str, Any]:
    """The columns that pushed each row towards its own label. A number is pushed either way."""
    contributions = np.pad(model.reasons(matrix)[:, :-1], ((0, 0), (0, _REASONS)))
    pushes = contributions if model.target.labels else np.abs(contributions)
    if model.cutoff is not None:
        pushes = pushes * (2 * decide(probabilities(scores), model.cutoff)[:, None] - 1)
    largest = np.argsort(-pushes, axis=1, kind="stable")[:, :_REASONS]
    names, rows, columns = (
        np.array([*model.features, None], dtype=object),
        np.arange(len(matrix)),
        {},
    )
    for rank, places in enumerate(largest.T, 1):
        is_reason = pushes[rows, places] > 0
        columns[f"reason_{rank}"] = pd.array(names[np.where(is_reason, places, -1)], dtype=TEXT)
        columns[f"reason_{rank}_shap"] = np.where(is_reason, contributions[rows, places], np.nan)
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
