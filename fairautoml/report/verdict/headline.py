"""What every headline says: its scope, and what a reader must not miss."""

from collections.abc import Iterator, Sequence

from fairautoml.base.names import quote, quoted
from fairautoml.base.standard import Standard
from fairautoml.base.status import Status
from fairautoml.metrics.assessment import Assessment
from fairautoml.report import formats


def scope_of(assessment: Assessment, standard: Standard) -> str:
    return f"for {quoted(each.name for each in assessment.attributes)} by {standard.metric.name}"


def with_caveats(
    claim: str, status: Status, assessment: Assessment, standard: Standard, more: Sequence[str] = ()
) -> str:
    """One sentence, so that nobody can quote the claim without them."""
    caveats = [*more, *_caveats(assessment, standard)]
    if not caveats:
        return f"{claim}."
    return f"{claim}; {'and' if status is Status.UNFAIR else 'but'} {'; and '.join(caveats)}."


def _caveats(assessment: Assessment, standard: Standard) -> Iterator[str]:
    is_judged = any(each.parts for each in assessment.attributes) and not assessment.status.meets
    if (combined := assessment.failing_combination) and combined.gap and not is_judged:
        yield (
            f"a combination of groups misses the bar ({formats.against(combined.value, standard)}, "
            f"between {combined.gap.lowest} and {combined.gap.highest})"
        )
    for attribute in assessment.attributes:
        if lean := attribute.caveats.lean:
            under, over = (formats.number(abs(each), 3) for each in lean.errors)
            yield (
                f"predictions run too low for {quote(lean.too_low)} (by {under} on average) and "
                f"too high for {quote(lean.too_high)} (by {over})"
            )
        if attribute.caveats.unknown_misses:
            yield f"the rows with no value for {quote(attribute.name)} would miss the bar"
    if assessment.attributes and all(each.caveats.cannot_miss for each in assessment.attributes):
        yield (
            f"at such rates no model could miss a bar of {standard.threshold:g} for a difference, "
            "so judge by a ratio"
        )
