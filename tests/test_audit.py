import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fairlearn
from tables import decided, hiring, people, problem_of

from fairautoml import FairAutoMLError, audit

TABLE = people(1500).assign(
    chance=lambda rows: 1 / (1 + np.exp(-rows.skill - 0.2 * (rows.hours - 38))),
    prediction=lambda rows: np.where(rows.chance > 0.5, "yes", "no"),
    guess=lambda rows: 50 + 3 * rows.skill,
)


def test_figures_equal_fairlearns():
    result = audit(TABLE, target="hired", sensitive_features=["sex", "region"])
    arguments = {"y_true": TABLE.hired == "yes", "y_pred": TABLE.prediction == "yes"}
    values = result.metrics.set_index(["attribute", "metric"]).value
    assert values["sex", "eor"] == pytest.approx(
        fairlearn.equalized_odds_ratio(**arguments, sensitive_features=TABLE.sex)
    )
    groups = result.by_group.set_index("group")
    combined = fairlearn.MetricFrame(
        metrics=fairlearn.true_positive_rate,
        **arguments,
        sensitive_features=TABLE[["sex", "region"]],
    )
    assert groups.tpr["Female × east"] == pytest.approx(combined.by_group["Female", "east"])
    assert groups.impact_ratio["Female"] == pytest.approx(values["sex", "dpr"])
    assert not result.fair


def test_without_outcomes_only_selection_rates_are_given():
    result = audit(TABLE, sensitive_features="sex")
    assert result.metrics.metric.tolist() == ["dpr", "dpd"]
    assert "tpr" not in result.by_group
    with pytest.raises(FairAutoMLError, match="needs the outcomes"):
        audit(TABLE, sensitive_features="sex", metric="eod")


def test_probabilities_need_a_cut_off():
    with pytest.raises(FairAutoMLError, match="Add `cutoff`"):
        audit(TABLE, prediction="chance", target="hired", sensitive_features="sex")
    with pytest.raises(FairAutoMLError, match="not a score for the positive label"):
        other = TABLE.assign(probability_no=1 - TABLE.chance)
        audit(
            other, prediction="probability_no", target="hired", sensitive_features="sex", cutoff=0.5
        )
    from_chances = audit(
        TABLE, prediction="chance", target="hired", sensitive_features="sex", cutoff=0.5
    )
    assert from_chances.metrics.equals(
        audit(TABLE, target="hired", sensitive_features="sex").metrics
    )


def test_regression_and_multiclass_are_audited():
    errors = ((TABLE.pay - TABLE.guess) ** 2).groupby(TABLE.sex).mean() ** 0.5
    result = audit(TABLE, prediction="guess", target="pay", sensitive_features="sex")
    assert result.assessment.fairness == pytest.approx(errors.min() / errors.max())
    shares = TABLE.groupby("sex").grade.value_counts(normalize=True).unstack()
    result = audit(TABLE, prediction="grade", sensitive_features="sex")
    assert result.assessment.fairness == pytest.approx((shares.min() / shares.max()).min())


@pytest.mark.parametrize("target", ["hired", None])
def test_one_answer_for_everyone_is_not_fair(target):
    result = audit(TABLE.assign(prediction="yes"), target=target, sensitive_features="sex")
    assert not result.fair
    assert "gives everyone the same answer" in str(result)


def test_an_underprivileged_groups_false_positives_are_told():
    harsh = TABLE.assign(
        prediction=TABLE.hired.mask((TABLE.sex == "Female") & (TABLE.skill > -1), "yes")
    )
    result = audit(
        harsh, target="hired", sensitive_features="sex", metric="eod", underprivileged="female"
    )
    assert "Its false positive rate" in str(result)


def test_labels_that_do_not_match_are_refused():
    with pytest.raises(FairAutoMLError, match="Use the same labels in both"):
        audit(
            TABLE.assign(prediction=(TABLE.chance > 0.5) + 1),
            target="hired",
            sensitive_features="sex",
        )


def test_the_command_reads_an_untidy_file_and_counts_what_is_unknown(cli, here):
    untidy = TABLE.assign(
        sex=TABLE.sex.mask(TABLE.index < 40), prediction=TABLE.prediction.str.upper()
    )
    untidy.loc[100:104, "hired"] = "NA"
    untidy.to_csv("scored.csv", index=False, sep=";", decimal=",", encoding="utf-16")
    command = (
        "audit",
        "scored.csv",
        "--target",
        "HIRED",
        "--sensitive",
        "sex",
        "--underprivileged",
        "female",
    )
    said = cli(*command, "--require-fair", status=3)
    assert "40 rows with no 'sex'" in said
    assert "5 rows with no outcome" in said
    clean = audit(TABLE[40:], target="hired", sensitive_features="sex")
    record = json.loads(Path("fairautoml-audit/audit.json").read_text())
    assert record["assessment"]["fairness"] == pytest.approx(clean.assessment.fairness)
    assert "These predictions are not fair" in Path("fairautoml-audit/report.html").read_text()


def test_our_own_predictions_can_be_audited(cli, here):
    hiring(2000).to_csv("a.csv", index=False)
    hiring(6000, seed=1).to_csv("b.csv", index=False)
    cli("train", "a.csv", "--sensitive", "sex", "--families", "Linear", "--output", "run")
    cli("predict", "run", "b.csv", "--output", "scored.csv")
    command = ("audit", "scored.csv", "--target", "hired", "--sensitive", "sex", "--output")
    assert "These predictions are fair" in cli(*command, "audit.html", "--require-fair")
    assert "--overwrite" in cli(*command, "audit.html", status=2)
    assert "not an audit" in cli(*command, "run", "--overwrite", status=2)


def test_selection_rates_count_the_rows_that_have_no_outcome():
    table = TABLE.assign(
        hired=TABLE.hired.where((TABLE.prediction == "yes") | (TABLE.index % 3 == 0))
    )
    groups = audit(table, target="hired", sensitive_features="sex").by_group.set_index("group")
    women = table[table.sex == "Female"]
    assert groups.selection["Female"] == pytest.approx((women.prediction == "yes").mean())
    assert groups.selected["Female"] == (women.prediction == "yes").sum()
    assert groups.fpr["Female"] == pytest.approx(
        (women.prediction[women.hired == "no"] == "yes").mean()
    )


@pytest.mark.parametrize(("blanks", "is_fair"), [(600, False), (20, True)])
def test_blank_decisions_pass_only_if_they_would_as_refusals(blanks, is_fair):
    table = pd.concat(
        [decided(f=(500, 1000), m=(500, 1000)), pd.DataFrame({"sex": ["f"] * blanks})]
    )
    result = audit(table, sensitive_features="sex")
    assert result.fair == is_fair
    assert f"{blanks} for f" in str(result)


@pytest.mark.parametrize(
    ("no", "yes"),
    [
        ("N", "Y"),
        ("Not hired", "Hired"),
        ("denied", "APPROVED"),
        ("F", "T"),
        ("Rejected", "Interview"),
        ("not flagged", "flagged"),
        ("ineligible", "eligible"),
    ],
)
def test_words_for_yes_and_no_are_understood(no, yes):
    table = decided(f=(440, 500), m=(465, 500))
    table["prediction"] = table.prediction.map({0: no, 1: yes})
    assert audit(table, sensitive_features="sex").fair
    assert problem_of(table.assign(x=np.arange(1000) % 7), "prediction").target.labels[1] == yes


def test_labels_that_do_not_tell_are_asked_about():
    table = decided(f=(440, 500), m=(465, 500)).replace({"prediction": {0: "A", 1: "B"}})
    with pytest.raises(FairAutoMLError, match="Name it with `positive`"):
        audit(table, sensitive_features="sex")
    assert audit(table, sensitive_features="sex", positive="b").fair


def test_scores_that_run_against_the_positive_label_are_refused():
    options = {"prediction": "risk", "target": "hired", "sensitive_features": "sex", "cutoff": 0.5}
    with pytest.raises(FairAutoMLError, match="`positive`"):
        audit(TABLE.assign(risk=1 - TABLE.chance), **options)
    result = audit(TABLE.assign(risk=1 - TABLE.chance), **options, positive="no")
    assert "above a cut-off of 0.5" in str(result)


@pytest.mark.parametrize("word", ["Unknown", "Not stated", "PREFER NOT TO SAY"])
def test_an_unstated_group_is_no_value_unless_categorical(word):
    table = decided(f=(250, 500), m=(250, 500), **{word: (100, 500)})
    result = audit(table, sensitive_features="sex")
    assert result.fair
    assert f"took '{word}' as no value" in result.notes[0]
    assert not audit(table, sensitive_features="sex", categorical="sex").fair


def test_false_positive_rates_that_are_all_zero_are_equal():
    table = TABLE.assign(prediction=TABLE.hired.where(TABLE.index % 4 > 0, "no"))
    result = audit(table, target="hired", sensitive_features="sex", metric="eor")
    assert result.fair
    assert result.assessment.fairness == pytest.approx(
        fairlearn.true_positive_rate_ratio(
            table.hired == "yes", table.prediction == "yes", sensitive_features=table.sex
        )
    )


def test_the_impact_ratio_names_the_group_that_it_is_against(cli, here):
    decided(f=(200, 500), m=(250, 500), x=(7, 10)).to_csv("a.csv", index=False)
    assert "Impact ratio: the selection rate over that of 'm'" in cli(
        "audit", "a.csv", "--sensitive", "sex"
    )
