"""Nobody can be picked out of what gets mailed or shipped."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import decided, hiring, quick, scores_table

from fairautoml import FairAutoMLRegressor, audit
from fairautoml.search.record import to_json


def sent_on(model, folder):
    with zipfile.ZipFile(model.export(folder / "m.zip")) as archive:
        manifest = archive.read("manifest.json").decode()
    return model.report(folder / "r.html").read_text() + to_json(model.run_.record) + manifest


@pytest.mark.parametrize("categorical", [None, ["email", "comment"]])
def test_a_text_that_under_five_people_have_is_sent_nowhere(categorical, tmp_path):
    table = pd.concat([scores_table(150)] * 10).rename_axis("email").reset_index()
    table["x5"] = np.random.default_rng(0).normal(size=1500)
    table["comment"] = np.where(
        table.email < 4, "in debt", np.where(table.email < 70, "none yet", "")
    )
    table["email"] = table.email.map("p{}@x.test".format)
    sent = sent_on(quick(table, "y", categorical=categorical), tmp_path)
    assert "none yet" in sent
    assert "@x.test" not in sent
    assert "in debt" not in sent


def test_the_only_member_of_a_group_changes_no_figure():
    def published(outcome):
        table = hiring(400)
        table.loc[0, ["sex", "hired"]] = ["Non-binary", outcome]
        model = quick(table)
        return (
            model.verdict_,
            to_json(model.run_.record.data),
            to_json(model.run_.record.models[0].assessment),
        )

    assert published("yes") == published("no")
    assert "Non-binary" not in "".join(published("yes"))


def test_small_groups_are_pooled_and_counts_cover_the_figures_rows():
    table = decided(f=(50, 100), m=(50, 100), a=(1, 3), b=(2, 4))
    rows = audit(table, sensitive_features="sex").by_group.set_index("group")
    assert rows.samples.to_dict() == {"Overall": 207, "f": 100, "m": 100, "(small groups)": 7}
    paid = hiring(300).assign(hired=np.arange(300.0))
    paid.loc[:1, "sex"] = "x"
    overall = quick(paid, estimator=FairAutoMLRegressor).run_.record.data.groups["sex"][0]
    assert (overall.rows, overall.base_rates) == (298, [paid.hired[2:].mean()])


@settings(max_examples=40)
@given(st.lists(st.sampled_from([0, 1, 2, 6, 40, 40]), min_size=9, max_size=9))
def test_no_subtraction_gives_a_small_combination(sizes):
    sizes = np.reshape([40, *sizes[1:4], 40, *sizes[5:8], 40], (3, 3))
    cells = [(f"s{a}", f"r{b}") for (a, b), n in np.ndenumerate(sizes) for _ in range(n)]
    table = pd.DataFrame(cells, columns=["sex", "race"]).assign(prediction=lambda t: t.index % 2)
    rows = audit(table, sensitive_features=["sex", "race"]).by_group
    assert rows.samples.min() >= 5
    # Each published count is a sum over the nine combinations.
    names = [(f"s{a}", f"r{b}") for a, b in zip(*np.nonzero(sizes), strict=True)]
    sums = np.array([[set(g.split(" × ")) <= {*n} for n in names] for g in rows.group], dtype=float)
    for place in np.flatnonzero(sizes[sizes > 0] < 5):
        with_it = np.vstack([sums, np.eye(len(names))[place]])
        assert np.linalg.matrix_rank(with_it) > np.linalg.matrix_rank(sums)
