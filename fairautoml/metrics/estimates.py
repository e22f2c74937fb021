"""One rate in each group, with its sampling error."""

from dataclasses import dataclass

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.rates import Rate


def divide(top: Array | float, bottom: Array | float) -> Array:
    """NaN where the bottom is zero: 0/0 is undefined."""
    return np.divide(top, np.where(np.equal(bottom, 0), np.nan, bottom))


def share_variance(share: Array, size: Array) -> Array:
    # The added term keeps a rate of 0 or 1 from passing for certain.
    return divide(share * (1 - share) + divide(0.5, size), size)


@dataclass(frozen=True)
class _Estimates:
    rate: Rate
    label: int | None
    values: Array
    people: Array
    sizes: Array  # effective sample sizes


@dataclass(frozen=True)
class Shares(_Estimates):
    """A proportion, such as the selection rate of one class."""

    @property
    def variances(self) -> Array:
        return share_variance(self.values, self.sizes)

    def bounds(self, z: float) -> tuple[Array, Array]:
        """Wilson's interval."""
        pull = divide(z * z, self.sizes)
        centre = (self.values + pull / 2) / (1 + pull)
        half = np.sqrt(pull * (self.values * (1 - self.values) + pull / 4)) / (1 + pull)
        return np.clip(centre - half, 0, self.values), np.clip(centre + half, self.values, 1)


@dataclass(frozen=True)
class Errors(_Estimates):
    """An RMSE."""

    dispersion: Array  # the variance of squared errors over their squared mean

    @property
    def variances(self) -> Array:
        return self.values**2 * divide(self.dispersion, 4 * self.sizes)

    def bounds(self, z: float) -> tuple[Array, Array]:
        """From the gamma distribution that matches the mean squared error's own spread."""
        from scipy.special import gammaincinv, ndtr

        shape = divide(self.sizes, np.maximum(self.dispersion, 1e-9))
        low, high = (self.values * np.sqrt(shape / gammaincinv(shape, ndtr(q))) for q in (z, -z))
        return np.minimum(low, self.values), np.maximum(high, self.values)


@dataclass(frozen=True)
class Means(_Estimates):
    """A mean amount."""

    spreads: Array  # the standard deviation of the rows' amounts

    @property
    def variances(self) -> Array:
        return divide(self.spreads**2, np.maximum(self.sizes - 1, 0))

    def bounds(self, z: float) -> tuple[Array, Array]:
        """Student's interval."""
        from scipy.special import ndtr, stdtrit

        half = stdtrit(np.maximum(self.sizes - 1, 1), ndtr(z)) * np.sqrt(self.variances)
        return self.values - half, self.values + half


GroupRate = Shares | Errors | Means
