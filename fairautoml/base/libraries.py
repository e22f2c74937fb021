"""Load a learner's library, or say what is wrong with its install."""

from importlib import import_module
from typing import Any

from fairautoml.base.errors import FairAutoMLError

# An older one may open a model file without complaint, and score it wrongly. What was imported
# counts, as `xgboost` and `xgboost-cpu` install over one another.
_FLOORS = {"lightgbm": (4, 6), "xgboost": (3, 2), "treelite": (4, 8)}


def import_learner(name: str) -> Any:
    try:
        library = import_module(name)
    except (ImportError, OSError, ValueError) as error:
        raise FairAutoMLError(
            f"{name} cannot be loaded ({' '.join(str(error).split())[:200]}). It needs an OpenMP "
            "library: `brew install libomp` on macOS, or libgomp1 on Debian and Ubuntu."
        ) from error
    floor = _FLOORS[name]
    if tuple(map(int, library.__version__.split(".")[:2])) < floor:
        raise FairAutoMLError(
            f"{name} {library.__version__} was imported, and fairautoml needs "
            f"{floor[0]}.{floor[1]} or later. Upgrade it."
        )
    return library
