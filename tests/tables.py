"""Synthetic tables, and short ways to read and train on them."""

import numpy as np
import pandas as pd

from fairautoml import FairAutoMLClassifier
from fairautoml.base.options import parse_options
from fairautoml.data.files.reading import read_whole
from fairautoml.data.roles import Roles
from fairautoml.data.table import as_table
from fairautoml.training.problem import build_problem

FEATURES = ["skill", "years", "hours", "team"]


def people(rows=600, seed=0, hours_matter=False):
    """Outcomes favour men, and `hours` and `team` are proxies for sex."""
    rng = np.random.default_rng(seed)
    is_man = rng.random(rows) < 0.55
    skill = rng.normal(size=rows)
    years = rng.integers(0, 30, rows)
    hours = 35 + 6 * is_man + rng.normal(0, 3, rows)
    team = np.where(
        rng.random(rows) < 0.2 + 0.5 * is_man, "field", rng.choice(["desk", "lab"], rows)
    )
    merit = 1.8 * skill + (years - 15) / 12 + 1.6 * (is_man - 0.55) + rng.logistic(size=rows)
    merit += 0.25 * (hours - 38) * hours_matter  # opens gaps in the error rates too
    return pd.DataFrame(
        {
            "skill": skill.round(2),
            "years": years,
            "hours": hours.round(1),
            "team": team,
            "sex": np.where(is_man, "Male", "Female"),
            "region": rng.choice(["north", "south", "east"], rows),
            "hired": np.where(merit > 0, "yes", "no"),
            "grade": np.array(["junior", "mid", "senior"])[np.digitize(merit, [-1.2, 1.2])],
            "pay": (50 + 8 * skill * np.where(is_man, 1, -0.6) + rng.normal(0, 3, rows)).round(1),
        }
    )


def hiring(rows=600, seed=0, hours_matter=False):
    return people(rows, seed, hours_matter)[[*FEATURES, "sex", "hired"]]


def problem_of(data, target="hired", sensitive=("sex",), **options):
    """What the search would be given, from a path or a DataFrame."""
    table = as_table(data.copy(), "table") if isinstance(data, pd.DataFrame) else read_whole(data)
    outcome, attributes = table.column(target), table.columns(sensitive)
    table.frame = table.frame.drop(columns=outcome.name)
    return build_problem(Roles(table, outcome, attributes), parse_options(**options))


def assert_same_problem(found, expected):
    np.testing.assert_allclose(found.X, expected.X, rtol=1e-6, atol=1e-7)
    np.testing.assert_array_equal(found.y, expected.y)
    assert found.encoder.names == expected.encoder.names
    for one, other in zip(found.attributes, expected.attributes, strict=True):
        assert one.groups == other.groups
        np.testing.assert_array_equal(one.codes, other.codes)


def quick(table, target="hired", sensitive="sex", estimator=FairAutoMLClassifier, **options):
    """One unmitigated linear model, unless the options ask for more."""
    options = {"families": "Linear", "mitigations": "none"} | options
    return estimator(**options).fit(
        table.drop(columns=target), table[target], sensitive_features=sensitive
    )


def scores_table(rows, seed=0, gap=1.0):
    """Six measurements, of which `x0` is higher for men by `gap`."""
    rng = np.random.default_rng(seed)
    is_man = rng.random(rows) < 0.5
    X = rng.normal(size=(rows, 6))
    X[:, 0] += gap * (is_man - 0.5)
    y = X[:, 0] + 0.8 * X[:, 2] > rng.logistic(size=rows)
    table = pd.DataFrame(X.round(3)).add_prefix("x")
    return table.assign(sex=np.where(is_man, "m", "f"), y=y.astype(int))


def decided(**groups):
    """For each group, (how many are selected, how many there are)."""
    rows = [(name, int(i < hits)) for name, (hits, size) in groups.items() for i in range(size)]
    return pd.DataFrame(rows, columns=["sex", "prediction"])
