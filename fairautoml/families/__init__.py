"""The model families, cheapest first, so that a short time limit still ends with a model."""

from fairautoml.families.base import Family
from fairautoml.families.decision_tree import DecisionTree
from fairautoml.families.forests import ExtraTrees, RandomForest
from fairautoml.families.lightgbm import LightGBM
from fairautoml.families.linear import LinearFamily
from fairautoml.families.xgboost import XGBoost

FAMILIES: dict[str, Family] = {
    family.name: family
    for family in (
        LinearFamily(),
        DecisionTree(),
        LightGBM(),
        XGBoost(),
        RandomForest(),
        ExtraTrees(),
    )
}
