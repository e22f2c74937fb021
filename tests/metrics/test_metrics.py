from dataclasses import replace

import numpy as np
import pytest
from fairlearn import metrics as fairlearn
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn import metrics as sklearn

from fairautoml.base.standard import METRICS, Standard
from fairautoml.data.groups import Attribute
from fairautoml.data.sampling import Sampling
from fairautoml.metrics.assessment import assess
from fairautoml.metrics.fairness import measure
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.metrics.scores import probabilities
from fairautoml.metrics.tally import Tally
from fairautoml.report import formats

ORACLES = {
    "dpr": fairlearn.demographic_parity_ratio,
    "dpd": fairlearn.demographic_parity_difference,
    "eor": fairlearn.equalized_odds_ratio,
    "eod": fairlearn.equalized_odds_difference,
    "eopr": fairlearn.equal_opportunity_ratio,
    "eopd": fairlearn.equal_opportunity_difference,
    "fprr": fairlearn.false_positive_rate_ratio,
    "fprd": fairlearn.false_positive_rate_difference,
}
seeds = st.integers(0, 10_000)


def attribute(codes, groups=None):
    return Attribute("group", [f"g{i}" for i in range(groups or max(codes) + 1)], np.array(codes))


def standard(metric, min_group=1):
    return Standard(METRICS[metric], METRICS[metric].default_threshold, min_group)


def fairness(metric, truth, predicted, codes, classes=2, min_group=1, weights=None):
    outcomes = Outcomes(np.array(truth), np.array(predicted), [str(i) for i in range(classes)])
    outcomes = replace(outcomes, sampling=Sampling().weighted_by(weights))
    return measure(Tally(attribute(codes), outcomes), standard(metric, min_group))


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("metric", ORACLES)
@settings(max_examples=10)
@given(seed=seeds, groups=st.integers(2, 4), classes=st.integers(2, 3), rows=st.integers(30, 200))
def test_classification_metrics_equal_fairlearns(metric, is_weighted, seed, groups, classes, rows):
    rng = np.random.default_rng(seed)
    codes, truth = rng.integers(groups, size=rows), rng.integers(classes, size=rows)
    predicted = np.where(rng.random(rows) < 0.3, truth, rng.integers(classes, size=rows))
    assume(len(set(zip(codes, truth, strict=True))) == groups * classes)
    weights = rng.lognormal(size=rows) if is_weighted else None
    ours = fairness(metric, truth, predicted, codes, classes, weights=weights)
    assume(ours.value is not None)
    theirs = [
        ORACLES[metric](
            truth == label, predicted == label, sensitive_features=codes, sample_weight=weights
        )
        for label in ([1] if classes == 2 else range(classes))
    ]
    assert ours.value == pytest.approx(min(theirs) if metric.endswith("r") else max(theirs))
    assert 0 <= ours.low <= ours.value <= ours.high <= 1 + 1e-9


@settings(max_examples=25)
@given(seed=seeds, groups=st.integers(2, 4))
def test_regression_figures_equal_fairlearns_and_scikit_learns(seed, groups):
    rng = np.random.default_rng(seed)
    codes, truth = np.arange(90) % groups, rng.normal(10, 2, 90)
    predicted = (truth + rng.normal(size=90) * (1 + codes)).round()
    found = assess(Outcomes(truth, predicted, []), [attribute(codes)], standard("glr"))
    frame = fairlearn.MetricFrame(
        metrics=sklearn.root_mean_squared_error,
        y_true=truth,
        y_pred=predicted,
        sensitive_features=codes,
    )
    assert found.fairness == pytest.approx(frame.ratio())
    assert found.attributes[0].fairness["gld"].value == pytest.approx(frame.difference())
    rows = found.attributes[0].tables[0].groups
    assert [row.figures["rmse"] for row in rows] == pytest.approx(frame.by_group.tolist())
    assert found.performance.metrics == pytest.approx(
        {
            "mae": sklearn.mean_absolute_error(truth, predicted),
            "mse": sklearn.mean_squared_error(truth, predicted),
            "rmse": frame.overall,
            "r2": sklearn.r2_score(truth, predicted),
            "mape": sklearn.mean_absolute_percentage_error(truth, predicted),
            "spearman": spearmanr(truth, predicted).statistic,
            "mean_outcome": truth.mean(),
            "mean_prediction": predicted.mean(),
            "mean_error": (predicted - truth).mean(),
        }
    )


@settings(max_examples=20)
@given(seed=seeds, classes=st.integers(2, 4))
def test_classification_performance_equals_scikit_learns(seed, classes):
    rng = np.random.default_rng(seed)
    truth, codes = np.arange(120) % classes, rng.integers(2, size=120)
    counts = rng.integers(1, 5, (120, classes)) + 2 * np.eye(classes)[truth]  # with ties
    chances = counts / counts.sum(axis=1, keepdims=True)
    predicted, average = chances.argmax(axis=1), "binary" if classes == 2 else "macro"
    outcomes = Outcomes(truth, predicted, list("abcd"[:classes]), chances)
    found = assess(outcomes, [attribute(codes)], standard("dpr"))
    assert found.performance.metrics == pytest.approx(
        {
            "logloss": sklearn.log_loss(truth, chances),
            "auc": sklearn.roc_auc_score(
                truth, chances[:, 1] if classes == 2 else chances, multi_class="ovr"
            ),
            "accuracy": sklearn.accuracy_score(truth, predicted),
            "f1": sklearn.f1_score(truth, predicted, average=average),
            "precision": sklearn.precision_score(truth, predicted, average=average),
            "recall": sklearn.recall_score(truth, predicted, average=average),
            "mcc": sklearn.matthews_corrcoef(truth, predicted),
        }
    )
    assert found.attributes[0].mutual_information == pytest.approx(
        sklearn.mutual_info_score(codes, predicted)
    )
    if classes == 2:
        best, cutoff = found.performance.best_values["f1"]
        assert best == pytest.approx(sklearn.f1_score(truth, chances[:, 1] > cutoff))
        assert (
            best
            >= max(sklearn.f1_score(truth, chances[:, 1] >= c) for c in set(chances[:, 1])) - 1e-12
        )


def test_rates_that_are_all_zero_are_equal_if_someone_is_selected():
    assert fairness("eor", [0, 1, 0, 1], [0, 1, 0, 1], [0, 0, 1, 1]).value == 1
    nobody_selected = fairness("eor", [0, 1, 0, 1], [0, 0, 0, 0], [0, 0, 1, 1])
    assert nobody_selected.value is None
    assert not nobody_selected.status.meets


def test_gaps_of_opposite_sign_do_not_cancel():
    truth = [1] * 10 + [0] * 10
    first = [1] * 9 + [0] * 1 + [1] * 1 + [0] * 9  # TPR 0.9, FPR 0.1
    second = [1] * 6 + [0] * 4 + [1] * 4 + [0] * 6  # TPR 0.6, FPR 0.4
    assert fairness("eod", truth * 2, first + second, [0] * 20 + [1] * 20).value == pytest.approx(
        0.3
    )


def test_a_ratio_exactly_on_the_bar_meets_it():
    predicted = [1] * 12 + [0] * 8 + [1] * 15 + [0] * 5
    assert fairness("dpr", predicted, predicted, [0] * 20 + [1] * 20).status.meets


def test_a_rare_class_and_a_small_group_are_named_and_not_judged():
    codes = np.array([0] * 100 + [1] * 100 + [2] * 10)
    predicted = np.array([0, 1] * 45 + [2] * 10 + [0, 1] * 55)
    found = assess(
        Outcomes(predicted, predicted, list("abc")), [attribute(codes)], standard("dpr", 30)
    )
    assert found.fairness == pytest.approx(0.9)
    assert found.attributes[0].not_judged == [
        "'g2' (10 people)",
        "the class 'c' (predicted for 10 rows)",
    ]


@pytest.mark.parametrize(
    ("chances", "flaw"),
    [([0.9] * 80, "same answer"), ([0.1, 0.1, 0.9, 0.9] * 20, "no better than the base rate")],
)
def test_a_useless_model_is_never_fair(chances, flaw):
    chances = np.column_stack([1 - np.array(chances), chances])
    outcomes = Outcomes(np.arange(80) % 2, chances.argmax(axis=1), ["0", "1"], chances)
    found = assess(outcomes, [attribute([0] * 40 + [1] * 40)], standard("dpr"))
    assert found.fairness == 1
    assert flaw in found.flaw
    assert not found.status.meets


def test_a_figure_is_never_rounded_across_the_bar():
    assert formats.against(0.7996, standard("dpr")) == "0.7996"
    assert formats.against(0.2504, standard("dpd")) == "0.2504"
    assert formats.against(0.8012, standard("dpr")) == "0.80"


@settings(max_examples=15)
@given(seed=seeds)
def test_weighted_amounts_and_losses_equal_fairlearns_and_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    codes, weights, truth = np.arange(90) % 3, rng.lognormal(size=90), rng.normal(10, 2, 90)
    predicted, sampling = truth + rng.normal(size=90) + codes, Sampling().weighted_by(weights)
    found = assess(
        Outcomes(truth, predicted, [], None, sampling), [attribute(codes)], standard("mpr")
    )
    for key, metric in (
        ("mpr", fairlearn.mean_prediction),
        ("glr", sklearn.root_mean_squared_error),
    ):
        frame = fairlearn.MetricFrame(
            metrics=metric,
            y_true=truth,
            y_pred=predicted,
            sensitive_features=codes,
            sample_params={"sample_weight": weights},
        )
        assert found.attributes[0].fairness[key].value == pytest.approx(frame.ratio())
    assert found.performance.metrics["r2"] == pytest.approx(
        sklearn.r2_score(truth, predicted, sample_weight=weights)
    )

    has, scores = (truth > 10) * 1, predicted[:, None] - 11
    found = assess(
        Outcomes.of(has, scores, ["0", "1"], 0.5, sampling), [attribute(codes)], standard("dpr")
    )
    chances, women = probabilities(scores)[:, 1], found.attributes[0].tables[0].groups[0].figures
    assert found.loss == pytest.approx(sklearn.log_loss(has, chances, sample_weight=weights))
    assert found.performance.metrics["auc"] == pytest.approx(
        sklearn.roc_auc_score(has, chances, sample_weight=weights)
    )
    assert women["stated"] == pytest.approx(np.average(chances[::3], weights=weights[::3]))
    assert women["precision"] == pytest.approx(
        sklearn.precision_score(has[::3], chances[::3] > 0.5, sample_weight=weights[::3])
    )


def test_uneven_weights_widen_an_interval_to_that_of_the_effective_size():
    codes, predicted = np.repeat([0, 1], 400), np.tile([0, 0, 1, 1], 200)
    weights = np.tile([1, 1e-9], 400)
    weighted, halved = (
        fairness("dpr", predicted, predicted, codes, weights=weights),
        fairness("dpr", predicted[::2], predicted[::2], codes[::2]),
    )
    assert weighted.low == pytest.approx(halved.low)
