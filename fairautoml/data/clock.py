"""Times of day and durations, as days: the unit in which a spreadsheet holds them."""

import numpy as np
import pandas as pd

from fairautoml.base.arrays import Array

_TIME = r"(?i)^(\d+):([0-5]?\d)(?::([0-6]?\d(?:[.,]\d+)?))?\s*(?:([ap])\.?m\.?)?\s*"
_ZONE = r"(?:z|[a-z]{2,4}t|utc)?\s*(?:([+-])(\d\d):?(\d\d)?)?$"
_DURATION = r"(?i)^(?:-?\d+ days?,? \+?\d+:\d\d|P(?:\d+D)?T?\d.*[DHMS]$)"


def read_times(texts: pd.Series, in_utc: bool = False) -> Array:
    """The clock time as written, unless `in_utc`. NaN for any other text."""
    places, times = pd.factorize(texts, use_na_sentinel=False)
    parts = pd.Series(times, dtype=object).str.extract(_TIME + _ZONE)
    hours, minutes, seconds, zone_hours, zone_minutes = (
        parts[n].astype("string").str.replace(",", ".").astype(float) for n in (0, 1, 2, 5, 6)
    )
    hours = hours.where(parts[3].isna(), hours % 12 + 12 * parts[3].isin(["p", "P"]))
    total = 3600 * hours + 60 * minutes + seconds.fillna(0)
    if in_utc:
        ahead = 3600 * zone_hours.fillna(0) + 60 * zone_minutes.fillna(0)
        total -= np.where(parts[4].isin(["-"]), -ahead, ahead)
    return total.to_numpy(dtype=float)[places] / 86_400


def read_times_and_durations(texts: pd.Series) -> Array:
    durations = pd.to_timedelta(texts.where(texts.str.match(_DURATION)), errors="coerce")
    days = (durations / pd.Timedelta(days=1)).to_numpy()
    return np.where(np.isnan(days), read_times(texts), days)
