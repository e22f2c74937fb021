"""The rule that chooses the best model."""

from collections.abc import Iterable

from fairautoml.search.record import ModelRecord


def lowest_loss(models: Iterable[ModelRecord]) -> ModelRecord | None:
    """A tie goes to the unmitigated model."""
    return min(models, key=lambda model: (model.loss, model.mitigation is not None), default=None)


def choose(models: list[ModelRecord], strict: bool) -> ModelRecord:
    """The lowest loss among the fair models, or among all if none is fair."""
    fair = [model for model in models if model.status.passes(strict)]
    return lowest_loss(fair or models) or models[0]
