"""Test rows decide the verdict."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from tables import quick, scores_table

from fairautoml import load

EVEN = scores_table(4000, gap=0)
TRAIN = ("train", "a.csv", "--target", "y", "--sensitive", "sex", "--families", "Linear")
GATE = (*TRAIN, "--output", "run", "--require-fair", "--test", "later.csv")


def write(later, earlier=EVEN):
    earlier.to_csv("a.csv", index=False)
    later.to_csv("later.csv", index=False)


def test_a_miss_on_test_rows_is_not_fair_anywhere(cli, here):
    write(scores_table(3000, 1, gap=2.5))
    said = cli(*GATE, status=3)
    assert "is not fair on the test rows" in said
    assert "within sampling error" not in said
    board, page = pd.read_csv("run/leaderboard.csv"), Path("run/report.html").read_text()
    assert not board.fair.any()
    assert not any(load("run", name).fair for name in board.name)
    front = page[page.index('id="overview"') : page.index("What fairness costs")]
    assert set(re.findall(r'class="(?:badge|verdict) (\w+)', front)) == {"unfair"}


def test_a_narrow_miss_is_a_miss_and_says_that_it_is_narrow(cli, here):
    later = scores_table(600, 1, gap=0)
    is_selected, is_woman = later.x0 + 0.8 * later.x2 > 0, later.sex == "f"
    wanted = 0.76 * is_selected[~is_woman].mean() * is_woman.sum()
    demoted = later.index[is_selected & is_woman][int(wanted) :]
    later.loc[demoted, ["x0", "x2"]] = -1.0
    write(later)
    assert "misses the bar, though within sampling error" in cli(*GATE, status=3)


def test_a_model_that_is_useless_there_is_not_fair_for_that_reason(cli, here):
    later = scores_table(2000, 1, gap=0)
    write(later.assign(y=np.random.default_rng(0).permutation(later.y)))
    said = cli(*GATE, status=3)
    assert "not fair on the test rows: there it does no better than the base rate" in said
    assert "misses the bar" not in said


def test_a_fall_in_loss_is_flagged_on_the_first_screen(cli, here):
    later = scores_table(4000, 1, gap=0)
    write(later.assign(y=later.y.mask(later.index % 8 == 0, 1 - later.y)))
    assert "but its logloss is clearly worse on the test rows" in cli(*GATE)
    assert re.search(
        r"On the test rows: [\d.]+, clearly worse", Path("run/report.html").read_text()
    )


def test_test_rows_rescue_nothing_and_too_few_are_no_miss(cli, here):
    write(EVEN, earlier=scores_table(3000, gap=2))
    cli(*GATE, "--mitigations", "none", status=3)
    write(scores_table(40, 1, gap=3))
    assert "the test rows are too few to judge" in cli(*GATE, "--overwrite")


def drifting(gap=3.0):
    table = pd.concat([scores_table(4000, gap=0), scores_table(1000, 1, gap)], ignore_index=True)
    days = pd.date_range("2020-01-01", periods=1000).repeat(5)
    return table.assign(day=days).sample(frac=1, random_state=0)


def test_time_tests_on_the_latest_fifth_and_is_no_feature():
    model = quick(drifting(), "y", time="DAY")
    assert model.fair_ is False
    assert "the latest rows by 'day' (1,000 rows)" in model.verdict_
    assert "day" not in model.model_.features
    latest = drifting().sort_index()[4000:]
    rates = pd.Series(model.predict(latest)).groupby(latest.sex.to_numpy()).mean()
    assert model.run_.record.test.fairness == pytest.approx(rates.min() / rates.max())


def test_a_gap_that_changes_along_a_date_names_the_option():
    assert "--time" in quick(drifting(), "y").verdict_
    assert "--time" not in quick(drifting(gap=0), "y").verdict_


def test_time_needs_every_rows_moment_and_excludes_test(cli, here):
    write(EVEN, drifting())
    assert "Choose one" in cli(*GATE, "--time", "day", status=2)
    write(EVEN, drifting().assign(day=lambda rows: rows.day.mask(rows.index == 7)))
    assert "in every row" in cli(*TRAIN, "--time", "day", status=2)
