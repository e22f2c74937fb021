"""Who is compared with whom."""

import pandas as pd
import pytest
from tables import decided

from fairautoml import FairAutoMLError, audit

TABLE = decided(a=(340, 1000), b=(400, 1000), c=(600, 1000))


@pytest.mark.parametrize(
    ("options", "value", "worse"),
    [
        ({}, 340 / 600, None),
        ({"reference": "B"}, 400 / 600, None),
        ({"reference": "sex=b", "favourable": 1}, 340 / 400, "a"),
        ({"reference": "b", "favourable": 0, "positive": 1}, 400 / 600, "c"),
        ({"reference": "b", "favourable": 0}, 400 / 600, "c"),
        ({"reference": "a", "favourable": "yes"}, 1, None),
        ({"reference": "b", "favourable": 1, "metric": "dpd"}, 0.06, "a"),
    ],
)
def test_a_reference_and_a_favourable_label_choose_the_pairs(options, value, worse):
    result = audit(TABLE, sensitive_features="sex", **options)
    assert result.assessment.fairness == pytest.approx(value)
    assert (f"'{worse}' is worse off" in str(result)) == bool(worse)


def test_a_small_favoured_group_fails_nobody():
    table = decided(a=(400, 1000), b=(400, 1000), c=(25, 25))
    assert not audit(table, sensitive_features="sex", reference="b").fair
    assert audit(table, sensitive_features="sex", reference="b", favourable=1).fair


@pytest.mark.parametrize(("favourable", "value"), [("high", 0.9), ("low", 0.5)])
def test_amounts_need_no_target_and_may_be_wanted_high_or_low(favourable, value):
    table = pd.DataFrame({"sex": list("abc") * 100, "prediction": [90, 100, 200] * 100})
    options = {"metric": "mpr", "reference": "b", "favourable": favourable}
    assert audit(table, sensitive_features="sex", **options).assessment.fairness == pytest.approx(
        value
    )
    with pytest.raises(FairAutoMLError, match="positive"):
        audit(table.assign(prediction=table.prediction - 95), sensitive_features="sex", **options)


def test_intersect_judges_the_combinations():
    one, other = (150, 500), (350, 500)
    table = pd.concat(
        [decided(f=one, m=other).assign(race="a"), decided(f=other, m=one).assign(race="b")]
    )
    assert audit(table, sensitive_features=["sex", "race"]).fair
    judged = audit(table, sensitive_features=["sex", "race"], intersect=True)
    assert not judged.fair
    assert judged.assessment.fairness == pytest.approx(150 / 350)


def test_a_reference_must_be_one_group_that_can_be_judged():
    with pytest.raises(FairAutoMLError, match="one group for each"):
        audit(TABLE, sensitive_features="sex", reference=["a", "b"])
    with pytest.raises(FairAutoMLError, match="reference group 'c' cannot be judged"):
        audit(decided(a=(40, 99), b=(40, 99), c=(4, 10)), sensitive_features="sex", reference="c")
