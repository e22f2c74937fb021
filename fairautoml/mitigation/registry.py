"""Every mitigation, in the order in which a search runs them."""

from fairautoml.mitigation.base import Mitigation
from fairautoml.mitigation.correction import ScoreCorrection
from fairautoml.mitigation.reduction import Reduction
from fairautoml.mitigation.selection import MCSelection
from fairautoml.mitigation.weighting import SampleWeighting

MITIGATIONS: dict[str, Mitigation] = {
    each.name: each for each in (ScoreCorrection(), SampleWeighting(), MCSelection(), Reduction())
}
