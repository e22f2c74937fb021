"""Every mitigation, in the order in which a search runs them."""

from fairautoml.mitigation.base import Mitigation
from fairautoml.mitigation.correction.method import ScoreCorrection
from fairautoml.mitigation.reduction import Reduction
from fairautoml.mitigation.selection.method import MCSelection
from fairautoml.mitigation.weighting import SampleWeighting

_ALL: list[Mitigation] = [ScoreCorrection(), SampleWeighting(), MCSelection(), Reduction()]
MITIGATIONS = {mitigation.name: mitigation for mitigation in _ALL}
