"""The model families, in the order in which they are fitted.

The cheapest is first, so that a short time limit still ends with a model. Then come the slowest, so
that no core is left waiting for them.
"""

from fairautoml.training.families.base import Family
from fairautoml.training.families.decision_tree import DecisionTree
from fairautoml.training.families.forests import ExtraTrees, RandomForest
from fairautoml.training.families.lightgbm import LightGBM
from fairautoml.training.families.linear import LinearFamily
from fairautoml.training.families.xgboost import XGBoost

FAMILIES: dict[str, Family] = {
    family.name: family
    for family in (
        LinearFamily(),
        XGBoost(),
        LightGBM(),
        RandomForest(),
        DecisionTree(),
        ExtraTrees(),
    )
}
