"""Find the rows that are one person's, where no column was named for that.

A suspicion is a set of columns within whose values the attributes hardly ever differ. That alone
would also fit a postcode or a single-sex school, so each suspicion is put to a test: a learner
must do clearly better on people of whom it has seen other rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pandas as pd

from fairautoml.base.arrays import Array
from fairautoml.base.libraries import import_learner
from fairautoml.data.cells import distinct
from fairautoml.data.groups import Attribute
from fairautoml.data.sampling import Sampling, read_people
from fairautoml.data.table import Table
from fairautoml.metrics.dependence import discretize
from fairautoml.training.splits import Splitter

_SAMPLE_ROWS = 50_000
_TEST_ROWS = 20_000
_MIN_PEOPLE = 30  # with several rows
_MAX_KEY_COLUMNS = 12
_MOST_ROWS = 100  # for a person, on average
_FEW_ROWS = 20  # with more, a value may well be a class or a firm, unless outcomes agree too
_SAME_GROUP, _SAME_OUTCOME, _LIKE_OUTCOME = 0.8, 0.5, 0.1  # agreement beyond chance, out of 1
_CLEAR_GAIN, _CLEAR_ERRORS = 0.05, 3.0


@dataclass(frozen=True)
class Repeats:
    columns: list[str]  # rows that agree in these are one person's
    sampling: Sampling
    kept: Array  # the rows, less the surplus copies


@dataclass(frozen=True)
class _Suspicion:
    columns: list[str]
    strength: float
    tells: list[Array]  # what a learner would know of people, if it had seen their other rows


def find_repeats(
    table: Table,
    features: list[str],
    X: Array,
    y: Array,
    is_regression: bool,
    attributes: list[Attribute],
    weights: Array | None,
) -> Repeats | None:
    groups = [each.codes for each in attributes if not each.parts]
    outcome = discretize(y, 2) if is_regression else y
    wholes = _row_codes(np.column_stack([y, *groups, *([] if weights is None else [weights])]), X)
    copies = np.bincount(wholes)
    # No chance makes every row of many come an even number of times.
    if len(copies) >= 10 * _MIN_PEOPLE and np.gcd.reduce(copies) > 1:
        names = features
    else:
        suspicions = sorted(
            _suspicions(table, features, y, outcome, groups), key=lambda s: -s.strength
        )
        confirmed = (s.columns for s in suspicions[:2] if _is_confirmed(s, table, X))
        if not (names := next(confirmed, [])):
            return None
    sampling = people_by(table, names)
    return Repeats(
        names, sampling, _without_copies(wholes, sampling, 0 * outcome if is_regression else y)
    )


def people_by(table: Table, names: list[str]) -> Sampling:
    if len(names) > 1:
        return Sampling.of(_joined([distinct(table.column(name).cells)[0] for name in names])[-1])
    return read_people(table.column(names[0]))


def _row_codes(*matrices: Array) -> Array:
    """One code for each distinct row, by a random projection, which is quick on any size."""
    rng, total = np.random.default_rng(0), np.zeros(len(matrices[0]))
    for matrix in matrices:
        for column in matrix.T:
            total += np.nan_to_num(column, nan=np.pi).astype(float) * rng.normal()
    return pd.factorize(total)[0]


def _joined(columns: list[Array]) -> list[Array]:
    """Codes for the first column, the first two together, and so on."""
    return list(accumulate((each + 1 for each in columns), _join))


def _join(first: Array, second: Array) -> Array:
    return pd.factorize(first * (int(second.max()) + 1) + second)[0]


def _agreement(key: Array, values: Array) -> float:
    """How often a row's value is that of another with its key: 0 by chance, and 1 if always."""
    others, both = np.bincount(key)[key] - 1, _join(key, values)
    # A value that a twentieth of the rows share is a filler, such as 0 or "none".
    has_others = (others > 0) & (others < max(_FEW_ROWS, len(key) / 20))
    if len(np.unique(key[has_others])) < _MIN_PEOPLE:
        return 0.0
    found = ((np.bincount(both)[both] - 1)[has_others] / others[has_others]).mean()
    chance = (np.bincount(values) / len(values))[values[has_others]].mean()
    return float((found - chance) / (1 - chance)) if chance < 1 else 0.0


def _suspicions(
    table: Table, features: list[str], y: Array, outcome: Array, groups: list[Array]
) -> Iterator[_Suspicion]:
    rows = np.sort(np.random.default_rng(0).permutation(len(y))[:_SAMPLE_ROWS])
    codes = {name: distinct(table.frame[name].iloc[rows])[0] + 1 for name in table.names}
    fixed, outcome = [each[rows] for each in groups or [outcome]], outcome[rows]

    def steadiness(key: Array) -> tuple[float, int]:
        if key.max() < max(_MIN_PEOPLE, len(rows) / _MOST_ROWS):
            return 0.0, 0
        return max((_agreement(key, each), place) for place, each in enumerate(fixed))

    alone = {name: steadiness(key)[0] for name, key in codes.items()}
    by_steadiness = sorted((n for n in alone if alone[n] > _LIKE_OUTCOME), key=lambda n: -alone[n])
    # What is fixed about a person tends to have fewer values than what is measured at each visit.
    by_values = sorted(features, key=lambda name: codes[name].max())
    keys: dict[tuple[str, ...], Array] = {
        (name,): codes[name] for name in by_steadiness[:_MAX_KEY_COLUMNS]
    }
    for order in (by_steadiness[:_MAX_KEY_COLUMNS], by_values):
        for count, key in enumerate(accumulate((codes[name] for name in order), _join), 1):
            if key.max() >= len(rows) - _MIN_PEOPLE:
                break  # no rows are left together
            if count <= _MAX_KEY_COLUMNS or count == len(order):
                keys.setdefault(tuple(sorted(order[:count])), key)

    for names, key in keys.items():
        steady, place = steadiness(key)
        if steady < _SAME_GROUP:
            continue
        alike, sizes = _agreement(key, outcome), np.bincount(key)
        is_small = np.median(sizes[sizes > 1]) <= _FEW_ROWS
        tells = [y] if alike >= (_LIKE_OUTCOME if is_small else _SAME_OUTCOME) else []
        constant = sum(_join(key, codes[name]).max() < 1.1 * key.max() for name in features[:100])
        if groups and is_small and constant >= max(2, len(features[:100]) / 2):
            tells.append(groups[place])  # a person's rows then share their decisions too
        if tells:
            yield _Suspicion(list(names), steady * float((sizes[key] > 1).mean()), tells)


def _is_confirmed(suspicion: _Suspicion, table: Table, X: Array) -> bool:
    """Score one row of each person twice: by a learner that saw their other rows, and by one that
    saw as many rows of other people."""
    lightgbm = import_learner("lightgbm")  # most tables raise no suspicion

    people = people_by(table, suspicion.columns).people
    if people is None:
        return False
    splitter, sizes = Splitter(0, people), np.bincount(people)
    rows = splitter.whole_people(np.arange(len(people)), _TEST_ROWS)
    rows = np.random.default_rng(0).permutation(rows)
    is_repeated = sizes[people[rows]] > 1
    is_probe = is_repeated & ~pd.Series(people[rows]).duplicated().to_numpy()
    half, probes = splitter.parts(rows, 2)[0].held, rows[is_probe]
    is_first = np.isin(np.arange(len(rows)), half)
    settings = {
        "num_leaves": 127,
        "min_data_in_leaf": 2,
        "min_data_in_bin": 1,
        "learning_rate": 0.2,
    }
    settings |= {"verbose": -1, "num_threads": 1, "deterministic": True, "force_col_wise": True}
    for told in suspicion.tells:
        values, errors = (told - told.mean()) / (told.std() or 1), []
        for is_seen in (is_first, ~is_first):
            train = rows[~is_probe & (is_seen | ~is_repeated)]
            learner = lightgbm.train(settings, lightgbm.Dataset(X[train], values[train]), 25)
            errors.append((learner.predict(X[probes], num_threads=1) - values[probes]) ** 2)
        seen, unseen = np.where(is_first[is_probe], errors, errors[::-1])
        gain, error = Sampling().mean_and_error(unseen - seen)
        if gain > max(_CLEAR_GAIN * unseen.mean(), _CLEAR_ERRORS * error):
            return True
    return False


def _without_copies(wholes: Array, sampling: Sampling, classes: Array) -> Array:
    """If the repeats are copies, each counts once: oversampled rows are not how new people come."""
    rows = np.arange(len(wholes))
    if sampling.people is None:
        return rows
    same = _join(sampling.people, wholes)
    copies, has_others = np.bincount(same)[same], np.bincount(sampling.people)[sampling.people] > 1
    if (copies[has_others] > 1).mean() < 0.9:
        return rows
    # Rows that are equal by chance have a multiple of their class's usual count, and keep it.
    turn = pd.Series(same).groupby(same).cumcount().to_numpy()
    usual = pd.Series(copies[turn == 0]).groupby(classes[turn == 0]).quantile(0.75, "lower")
    return rows[turn < np.maximum(1, copies // usual[classes].to_numpy())]
