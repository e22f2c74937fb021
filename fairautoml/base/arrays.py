"""The one name for a numpy array in annotations, and the cut that leaves a share above it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def cutoff_selecting(share: float, values: Array, weights: Array | None = None) -> float:
    """The cut-off above which lie closest to `share` of the rows, and not none of them."""
    found, places = np.unique(values, return_inverse=True)
    if len(found) == 1:
        return float(found[0])
    totals = np.bincount(places, weights)
    place = int(np.abs(1 - np.cumsum(totals)[:-1] / totals.sum() - share).argmin())
    return float(found[place : place + 2].mean())
