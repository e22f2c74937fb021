"""Fitted models in their stored form. Each kind is imported only when a model file has one."""

from importlib import import_module

from fairautoml.scorers.base import Scorer, Spec, Store

_KINDS = {
    "corrected": "Corrected",
    "forest": "Forest",
    "lightgbm": "LightGBMTrees",
    "linear": "Linear",
    "xgboost": "XGBoostTrees",
}


def restore(spec: Spec, store: Store) -> Scorer:
    name = _KINDS[spec["kind"]]
    kind: type[Scorer] = getattr(import_module(f"fairautoml.scorers.{spec['kind']}"), name)
    return kind.restore(spec, store)
