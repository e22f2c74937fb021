"""AutoML for tables about people: the most accurate model that is fair on new rows."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fairautoml.auditing import audit
    from fairautoml.base.errors import FairAutoMLError, FairAutoMLWarning
    from fairautoml.data.files.reading import read_table
    from fairautoml.estimators import FairAutoMLClassifier, FairAutoMLRegressor
    from fairautoml.metrics.dependence import maximal_correlation
    from fairautoml.mitigation.selection.sample_order import select_samples
    from fairautoml.model.model_file import load

__version__ = "0.2.0"

__all__ = [
    "FairAutoMLClassifier",
    "FairAutoMLError",
    "FairAutoMLRegressor",
    "FairAutoMLWarning",
    "audit",
    "load",
    "maximal_correlation",
    "read_table",
    "select_samples",
]

# Imported on first use, so that `--help` and `load` do not pay for the search.
_HOMES = {
    "FairAutoMLClassifier": "estimators",
    "FairAutoMLError": "base.errors",
    "FairAutoMLRegressor": "estimators",
    "FairAutoMLWarning": "base.errors",
    "audit": "auditing",
    "load": "model.model_file",
    "maximal_correlation": "metrics.dependence",
    "read_table": "data.files.reading",
    "select_samples": "mitigation.selection.sample_order",
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fairautoml' has no attribute {name!r}")
    return getattr(import_module(f"fairautoml.{_HOMES[name]}"), name)
