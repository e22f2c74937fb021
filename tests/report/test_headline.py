"""The headline carries what the metric alone would hide."""

import numpy as np
import pandas as pd
import pytest
from tables import decided, hiring, quick, scores_table

from fairautoml import audit


def headline(table, sensitive="sex", **options):
    return str(audit(table, sensitive_features=sensitive, **options)).splitlines()[0]


def test_it_names_the_metric():
    assert (
        "by equalized odds difference" in quick(hiring(2000), metric="eod").verdict_.split("\n")[0]
    )
    assert headline(decided(f=(500, 1000), m=(500, 1000))) == (
        "These predictions are fair for 'sex' by demographic parity ratio."
    )


@pytest.mark.parametrize(("low", "is_said"), [(60, True), (175, False), (200, False)])
def test_a_combination_that_clearly_misses(low, is_said):
    one, other = (low, 400), (400 - low, 400)
    table = pd.concat(
        [decided(f=one, m=other).assign(race="a"), decided(f=other, m=one).assign(race="b")]
    )
    assert ("combination" in headline(table, ["sex", "race"])) == is_said


@pytest.mark.parametrize(("tilt", "is_said"), [(1, True), (0, False)])
def test_a_regression_that_leans(tilt, is_said):
    table = scores_table(2000).assign(pay=lambda rows: 50 + 9 * rows.x1)
    table["prediction"] = table.pay + 3 * table.x3 + np.where(table.sex == "m", tilt, -tilt)
    assert ("too low for 'f'" in headline(table, target="pay")) == is_said
    rows = audit(table, target="pay", sensitive_features="sex").by_group.set_index("group")
    means = table.groupby("sex")[["pay", "prediction"]].mean()
    assert rows.loc["f", ["mean_outcome", "mean_prediction", "mean_error"]].tolist() == (
        pytest.approx([means.pay.f, means.prediction.f, means.prediction.f - means.pay.f])
    )


@pytest.mark.parametrize(("selected", "is_said"), [(20, True), (75, False)])
def test_rows_with_no_value_that_would_miss(selected, is_said):
    table = decided(f=(500, 1000), m=(500, 1000), Unknown=(selected, 200))
    assert ("no value for 'sex' would miss" in headline(table)) == is_said


@pytest.mark.parametrize(("high", "is_said"), [(120, True), (260, False)])
def test_a_difference_that_no_model_could_miss(high, is_said):
    said = headline(decided(f=(20, 1000), m=(high, 1000)), metric="dpd")
    assert ("no model could miss" in said) == is_said


@pytest.mark.parametrize(
    ("small", "is_fair"), [((0, 29), False), ((9, 29), True), ((0, 5), True), ((29, 29), False)]
)
def test_a_small_group_counts_only_when_it_clearly_misses(small, is_fair):
    table = decided(f=(250, 500), m=(250, 500), x=small)
    assert audit(table, sensitive_features="sex").fair == is_fair
