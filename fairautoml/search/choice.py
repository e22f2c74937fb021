"""The rule that chooses the best model."""

from collections.abc import Iterable

from fairautoml.base.options import Options
from fairautoml.base.status import Status
from fairautoml.search.record import ModelRecord


def lowest_loss(models: Iterable[ModelRecord]) -> ModelRecord | None:
    """A tie goes to the unmitigated model."""
    return min(models, key=lambda model: (model.loss, model.mitigation is not None), default=None)


def is_preferred(status: Status, options: Options) -> bool:
    return status.meets if options.lenient else status.clears


def choose(models: list[ModelRecord], options: Options) -> ModelRecord:
    """The lowest loss among the fair models, then the borderline ones, then all.

    Test rows have no say here, or they would be test rows no longer.
    """
    preferred = [each for each in models if is_preferred(each.assessment.status, options)]
    passing = [each for each in models if each.assessment.status.passes(options.strict)]
    return lowest_loss(preferred or passing or models) or models[0]
