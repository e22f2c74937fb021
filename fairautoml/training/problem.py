"""From a table and options to the numbers that the search works on."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np

from fairautoml.base import limits
from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import counted, fold, listed, matches, quote, quoted
from fairautoml.base.options import Options
from fairautoml.base.standard import Standard
from fairautoml.data.cells import distinct
from fairautoml.data.column_types import FEW_VALUES, type_column
from fairautoml.data.features import Encoder, Feature, NumberFeature, Surprises
from fairautoml.data.groups import Attribute, protect_small_groups, read_attributes
from fairautoml.data.roles import Roles
from fairautoml.data.sampling import Sampling, read_people, read_weights
from fairautoml.data.table import Table
from fairautoml.data.target import Target, read_target
from fairautoml.metrics.combinations import with_combinations
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.metrics.pairs import check_judgeable
from fairautoml.metrics.tally import Tally
from fairautoml.training.inspection import Inspector
from fairautoml.training.repeats import Repeats, find_repeats

_MIN_ROWS = 10


@dataclass(frozen=True)
class ColumnUse:
    name: str
    used: bool
    description: str  # how it was read, or why it was left out


@dataclass(frozen=True)
class Problem:
    source: str
    file_sha256: str | None
    X: Array
    y: Array  # class codes or numbers
    target: Target
    encoder: Encoder
    attributes: list[Attribute]
    sampling: Sampling
    person_columns: list[str]  # those by which people were found, where no id was named
    standard: Standard
    monotone: Array  # for each column of X: 1 or -1 if the score may move one way only, or 0
    role_columns: dict[str, str]  # the columns given as `--id` and `--weight`
    inputs: list[str]
    columns: list[ColumnUse]
    proxies: dict[str, dict[str, float]]  # by attribute, then feature
    notes: list[str]
    warnings: list[str]

    def fingerprint(self) -> str:
        """A SHA-256 of the data as the search saw it, whichever file format it came in."""
        digest = hashlib.sha256(repr((self.target, self.encoder)).encode())
        for values in (self.X, self.y, *(attribute.codes for attribute in self.attributes)):
            digest.update(np.ascontiguousarray(values).data)
        return digest.hexdigest()


def build_problem(roles: Roles, options: Options, estimator_task: str | None = None) -> Problem:
    """An estimator fixes the task, "classification" or "regression", and keeps its labels."""
    roles, weight_notes = roles.weighed()
    table = roles.table
    limits.check_shape(table.source, len(table), len(table.names))
    if not table.names:
        raise FairAutoMLError(
            f"{table.source} has 0 feature(s) (shape=({len(table)}, 0)) while a minimum of 1 is "
            "required. Add a column beside the target, or check the file's separator."
        )
    target, y, notes = read_target(
        roles.outcome,
        estimator_task or options.task,
        options.positive,
        as_given=bool(estimator_task),
        favourable=options.favourable,
    )
    notes = table.notes + weight_notes + notes
    _check_options_suit(options, target.task)
    known = ~np.isnan(y)
    if not known.all():
        notes.append(
            f"Left out {counted(int((~known).sum()), 'row')} with no {quote(target.name)}."
        )
        roles = roles.take(np.flatnonzero(known))

    _check_rows(table.source, len(roles.table))
    y = y[known] if target.task == "regression" else y[known].astype(np.int64)
    sampling = read_people(roles.person) if roles.person else Sampling()
    problem, roles = _problem(roles, options, target, y, sampling, notes)
    if roles.person:
        return problem
    assigned = _assigned(roles, options)
    unassigned = [name for name in table.names if name not in assigned]
    candidates = replace(table, frame=roles.table.frame[unassigned])
    X, y, features = problem.X, problem.y, problem.encoder.names
    found = find_repeats(
        candidates, features, X, y, not target.labels, problem.attributes, problem.sampling.weights
    )
    if found is None:
        return problem
    notes.append(_repeats_note(found, len(y), features))
    sampling = found.sampling.take(found.kept)
    problem, _ = _problem(roles.take(found.kept), options, target, y[found.kept], sampling, notes)
    return replace(problem, person_columns=found.columns)


def _problem(
    roles: Roles, options: Options, target: Target, y: Array, sampling: Sampling, notes: list[str]
) -> tuple[Problem, Roles]:
    """Also gives the rows that stay, and adds to `notes` if some do not."""
    standard = options.standard(target.task, target.favoured(options.favourable))
    attributes, attribute_notes = read_attributes(roles.sensitive, options)
    attributes, stays, pooling_notes = protect_small_groups(
        attributes, sampling, np.ones(len(y), bool)
    )
    if not stays.all():
        roles, y, sampling = roles.take(np.flatnonzero(stays)), y[stays], sampling.take(stays)
        attributes = [each.take(stays) for each in attributes]
        notes.append(pooling_notes.pop())
    _check_learnable(target, y, sampling)
    sampling = sampling.weighted_by(read_weights(roles.weight))
    inspector = Inspector(y, target, roles.sensitive, attributes)
    attributes = with_combinations(attributes, sampling) if options.intersect else attributes
    table, perfect = roles.table, Outcomes(y, y, target.label_names, None, sampling)
    for attribute in attributes:
        check_judgeable(Tally(attribute, perfect), standard, counts_small_groups=False)
    features, columns, feature_notes = _choose_features(roles, inspector, options, sampling)
    encoder = Encoder(features)
    return Problem(
        source=table.source,
        file_sha256=table.sha256,
        X=encoder.encode(table, Surprises()),
        y=y,
        target=target,
        encoder=encoder,
        attributes=attributes,
        sampling=sampling,
        person_columns=[],
        standard=standard,
        monotone=_monotone(options, table, encoder),
        role_columns={
            flag: c.name for flag, c in (("--id", roles.person), ("--weight", roles.weight)) if c
        },
        inputs=table.names,
        columns=columns,
        proxies=inspector.strongest_proxies(),
        notes=notes + attribute_notes + pooling_notes + feature_notes,
        warnings=inspector.warnings,
    ), roles


def _check_options_suit(options: Options, task: str) -> None:
    if (options.cutoff is not None or options.select_rate) and task != "binary":
        flag = "--select-rate" if options.select_rate else "--cutoff"
        raise FairAutoMLError(f"{flag} is for two classes, but the task is {task}.")
    if options.cutoff is not None and not 0 < options.cutoff < 1:
        raise FairAutoMLError(f"--cutoff must be a number between 0 and 1, got {options.cutoff:g}.")
    if options.monotone and task == "multiclass":
        raise FairAutoMLError("--monotone is for two classes or a number, not for several classes.")


def _monotone(options: Options, table: Table, encoder: Encoder) -> Array:
    """A column that is no feature moves nothing, and so holds either way."""
    ways = {table.find(name): way for name, way in options.monotone.items()}
    signs = np.zeros(encoder.starts[-1], dtype=int)
    for feature, start in zip(encoder.features, encoder.starts, strict=False):
        if feature.name in ways and not isinstance(feature, NumberFeature):
            raise FairAutoMLError(
                f"--monotone is for numbers, but {quote(feature.name)} was read as a "
                f"{feature.kind}. Write its values as numbers."
            )
        signs[start] = {"up": 1, "down": -1}.get(ways.get(feature.name, ""), 0)
    return signs


def _repeats_note(found: Repeats, rows: int, features: list[str]) -> str:
    by = "every feature" if set(found.columns) == set(features) else quoted(found.columns)
    note = (
        f"Found repeated rows: those that agree in {by} are one person's, which makes "
        f"{counted(found.sampling.count(rows), 'person')} in {rows:,} rows. Each person's rows "
        "are kept together, and intervals count people."
    )
    if copies := rows - len(found.kept):
        note += f" Left out {counted(copies, 'row')} that only copy others."
    return f"{note} To name the person yourself, use --id."


def _check_rows(source: str, rows: int) -> None:
    if rows < _MIN_ROWS:
        raise FairAutoMLError(
            f"{source} has {counted(rows, 'sample')} with a target. "
            f"Training needs {_MIN_ROWS} rows or more."
        )


def _check_learnable(target: Target, y: Array, sampling: Sampling) -> None:
    if (people := len(y) and sampling.count(len(y))) < _MIN_ROWS:
        raise FairAutoMLError(
            f"The rows that can be used are those of {counted(people, 'person')}, and training "
            f"needs {_MIN_ROWS}. Check the columns named by --id and --sensitive."
        )
    if y.min() == y.max():
        raise FairAutoMLError(
            f"The target {quote(target.name)} has one value only. Choose another."
        )
    if target.labels and np.count_nonzero((counts := np.bincount(y)) > 1) < 2:
        raise FairAutoMLError(
            f"The class {quote(target.labels[int(counts.argmin())])} of {quote(target.name)} has "
            "one row only, so no model can be both fitted and checked on it. Add rows."
        )


def _assigned(roles: Roles, options: Options) -> dict[str, str]:
    """The columns that have a role, which no feature may have, each with the reason."""
    names, reasons = roles.table.names, {}
    if options.time:
        reasons[roles.table.find(options.time)] = "it orders the rows in time"
    if roles.person:
        reasons |= dict.fromkeys(matches(roles.person.name, names), "it names the person")
    if roles.weight:
        reasons |= dict.fromkeys(matches(roles.weight.name, names), "it holds the weights")
    if roles.outcome.cells.name in names and _is_the_target(roles):
        reasons[roles.outcome.cells.name] = "it is the target"
    sensitive = {fold(column.name) for column in roles.sensitive}
    return reasons | {n: "it is a sensitive attribute" for n in names if fold(n) in sensitive}


def _is_the_target(roles: Roles) -> bool:
    """A y that was computed from a feature has its name, and is not that feature."""
    own, named = roles.outcome.cells, roles.table.frame[roles.outcome.cells.name]
    (codes, values), (other_codes, _) = distinct(own), distinct(named)
    is_recoded = len(values) <= FEW_VALUES  # as by mapping yes and no to 1 and 0
    return np.array_equal(codes, other_codes) and (is_recoded or own.tolist() == named.tolist())


def _choose_features(
    roles: Roles, inspector: Inspector, options: Options, sampling: Sampling
) -> tuple[list[Feature], list[ColumnUse], list[str]]:
    table = roles.table
    reasons = {table.find(name): "it was excluded" for name in options.exclude}
    reasons |= _assigned(roles, options)
    attributes = [column.name for column in roles.sensitive]
    categorical = {table.find(n) for n in options.categorical if not matches(n, attributes)}
    features, uses, notes = [], [], []
    for name in table.names:
        feature = None
        if name in reasons:
            description = reasons[name]
        else:
            column = table.column(name)
            typed = type_column(column, name in categorical, sampling)
            feature, description = typed.feature, typed.description
            if feature and (copied := inspector.inspect(feature, column)):
                feature, description = None, f"it copies the attribute {quote(copied)}"
            notes += typed.notes if feature else [f"Left out {quote(name)}: {description}."]
        uses.append(ColumnUse(name, feature is not None, description))
        features += [feature] if feature else []
    if not features:
        why = listed([f"{quote(use.name)} ({use.description})" for use in uses], 4)
        raise FairAutoMLError(
            f"No column of {table.source} is left to learn from: {why}. Add a feature column."
        )
    return features, uses, notes
