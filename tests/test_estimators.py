import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import sklearn
from sklearn.impute import SimpleImputer
from sklearn.model_selection import cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from tables import FEATURES, hiring, people, quick

from fairautoml import FairAutoMLClassifier, FairAutoMLRegressor, load, read_table

NUMBERS = ["skill", "years", "hours"]


@parametrize_with_checks(
    [FairAutoMLClassifier(families="Linear"), FairAutoMLRegressor(families="Linear")],
    expected_failed_checks=lambda estimator: {
        "check_sample_weight_equivalence_on_dense_data": "a weight is no further evidence",
    },
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_attributes_are_routed_through_pipelines_and_cross_validation():
    table = people(900)
    pipeline = make_pipeline(SimpleImputer(), FairAutoMLClassifier(families="Linear"))
    with sklearn.config_context(enable_metadata_routing=True):
        routed = {"sensitive_features": table.sex}
        result = cross_validate(
            pipeline, table[NUMBERS], table.hired, params=routed, cv=2, return_estimator=True
        )
        regressor = FairAutoMLRegressor(families="Linear").set_fit_request(sensitive_features=True)
        scores = cross_val_score(regressor, table[NUMBERS], table.pay, params=routed, cv=2)
    assert result["test_score"].min() > 0.65
    assert all("fairness_sex" in each[-1].leaderboard_ for each in result["estimator"])
    assert scores.min() > 0


def test_attributes_may_be_names_a_series_a_frame_or_an_array():
    table = hiring()
    named = quick(table).predict_proba(table)
    for given in (["SEX"], table.sex, table[["sex"]], table.sex.to_numpy(), table.sex.tolist()):
        model = quick(table, sensitive=given)
        assert model.model_.features == FEATURES
        np.testing.assert_array_equal(model.predict_proba(table[FEATURES]), named)


def test_python_and_the_command_line_give_the_same_numbers(cli, here):
    table = hiring()
    table.loc[::7, ["years", "team"]] = np.nan
    table.to_csv("people.csv", index=False, sep=";", decimal=",")
    cli(
        "train",
        "people.csv",
        "--sensitive",
        "sex",
        "--families",
        "Linear,LightGBM",
        "--output",
        "run",
    )
    typed = pd.read_csv("run/leaderboard.csv").drop(columns="seconds")
    for frame in (table, read_table("people.csv")):
        model = quick(frame, families="Linear,LightGBM", mitigations=None)
        pd.testing.assert_frame_equal(model.leaderboard_.drop(columns="seconds"), typed)
        np.testing.assert_array_equal(model.predict_proba(table), load("run").predict_proba(table))


def test_an_exported_model_predicts_the_same_in_a_new_process(here):
    table = hiring(1500)
    model = quick(table, families="XGBoost", mitigations="ScoreCorrection")
    model.export("model.zip")
    table[FEATURES].to_parquet("rows.parquet")
    program = (
        "import sys, numpy, pandas, fairautoml;"
        "rows = pandas.read_parquet('rows.parquet');"
        "numpy.save('p', fairautoml.load('model.zip').predict_proba(rows));"
        "assert not {'fairautoml.search', 'fairautoml.report', 'shap'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
    np.testing.assert_array_equal(np.load("p.npy"), model.predict_proba(table))


def test_a_fitted_estimator_survives_pickling():
    table = hiring(300)
    model = quick(table, families="LightGBM,XGBoost,RandomForest")
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(model)).predict(table), model.predict(table)
    )


def test_a_target_left_in_x_is_no_feature():
    table = hiring()
    model = FairAutoMLClassifier(families="Linear").fit(table, table.hired)
    assert "hired" not in model.model_.features


def test_the_class_fixes_the_task():
    table = people()[[*FEATURES, "sex"]].assign(
        stars=lambda rows: (rows.skill > 0) + (rows.skill > 1) * 1
    )
    assert quick(table, "stars").classes_.tolist() == [0, 1, 2]
    assert len(np.unique(quick(table, "stars", estimator=FairAutoMLRegressor).predict(table))) > 20
