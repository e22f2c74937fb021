"""Any table ends in a model that saves, loads and predicts the same, or in one of our errors."""

import json

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from fairautoml import FairAutoMLClassifier, FairAutoMLError, FairAutoMLRegressor, load
from fairautoml.search.record import to_json
from fairautoml.training.families.registry import FAMILIES

ODD_TEXT = st.sampled_from(
    ["NA", "None", "007", "7", "1,234", "45%", "</script>", "=1", " a", "A", "日本", "-"]
)
VALUES = st.one_of(
    st.lists(st.floats(), min_size=1, max_size=30),
    st.lists(st.floats(-1000, 1000), min_size=2, max_size=40, unique=True),
    st.lists(st.integers(-(2**70), 2**70), min_size=1, max_size=5),
    st.lists(st.booleans(), min_size=1, max_size=2),
    st.lists(ODD_TEXT | st.text(max_size=5), min_size=1, max_size=6),
    st.lists(st.dates() | st.datetimes(), min_size=1, max_size=6),
    st.lists(ODD_TEXT | st.integers(0, 9) | st.floats(-9, 9), min_size=1, max_size=6),
)
FEW_VALUES = st.one_of(
    st.lists(ODD_TEXT, min_size=2, max_size=4, unique=True),
    st.lists(st.integers(-1, 3), min_size=2, max_size=4, unique=True),
    st.just([False, True]),
)


@st.composite
def tables(draw):
    rows = draw(st.sampled_from([120, 300, 40, 12]))
    rng = np.random.default_rng(draw(st.integers(0, 1000)))

    def column(values):
        values = draw(values)
        shares = rng.dirichlet(np.full(len(values), draw(st.sampled_from([5, 0.4]))))
        cells = pd.Series([values[i] for i in rng.choice(len(values), rows, p=shares)])
        return cells.mask(rng.random(rows) < draw(st.sampled_from([0, 0, 0.1, 0.6])))

    names = draw(st.lists(ODD_TEXT | st.text(max_size=4), min_size=1, max_size=4, unique=True))
    X = pd.DataFrame({name: column(VALUES) for name in names})
    is_regression = draw(st.booleans())
    y = column(
        st.lists(st.floats(-1e6, 1e6), min_size=2, max_size=30) if is_regression else FEW_VALUES
    )
    groups = pd.DataFrame(
        {f"group {i}": column(FEW_VALUES) for i in range(draw(st.integers(0, 2)))}
    )
    X["signal"] = pd.factorize(y)[0] + rng.normal(size=rows)
    options = {
        "families": draw(st.sampled_from(list(FAMILIES))),
        "min_group": draw(st.sampled_from([1, 5, 30])),
        "mode": draw(st.sampled_from(["basic"] * 5 + ["intermediate"])),
        "threshold": draw(st.sampled_from([None, None, 0, 1, 0.1])),
    }
    if is_regression:
        return FairAutoMLRegressor(**options), X, y, groups
    return (
        FairAutoMLClassifier(metric=draw(st.sampled_from(["dpr", "dpd", "eor", "eod"])), **options),
        X,
        y,
        groups,
    )


def test_a_table_gives_a_lasting_model_or_one_of_our_errors(tmp_path):
    fitted = []

    @settings(max_examples=80)
    @given(case=tables())
    def check(case):
        model, X, y, groups = case
        try:
            model.fit(X, y, sensitive_features=groups if len(groups.columns) else None)
        except FairAutoMLError as error:
            assert "family failed" not in str(error)
        else:
            check_lasts(model, X, tmp_path)
            fitted.append(model.best_name_)

    check()
    assert len(fitted) >= 25


def check_lasts(model, X, tmp_path):
    assert [each for each in model.run_.record.absent if each.kind == "failed"] == []
    predicted = model.predict(X)
    assert not pd.isna(predicted).any()
    np.testing.assert_array_equal(
        [model.predict(X[row : row + 1])[0] for row in range(8)], predicted[:8]
    )
    np.testing.assert_array_equal(load(model.export(tmp_path / "m.zip")).predict(X), predicted)
    assert model.best_name_ in model.report(tmp_path / "r.html").read_text(encoding="utf-8")
    assert json.loads(to_json(model.run_.record))["best"] == model.best_name_
