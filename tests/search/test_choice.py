import re

import numpy as np
import pytest
from tables import hiring, quick, scores_table

from fairautoml import FairAutoMLError
from fairautoml.mitigation.registry import MITIGATIONS

TABLE = hiring(2500)


@pytest.fixture(scope="module")
def bar():
    """One that the unmitigated model only just meets."""
    return quick(TABLE).leaderboard_.fairness[0] - 0.01


def test_a_fair_model_is_preferred_to_a_borderline_one_with_a_lower_loss(bar):
    usual, lenient = (quick(TABLE, threshold=bar, mitigations=None, lenient=x) for x in (0, 1))
    assert usual.leaderboard_.low_sex[0] >= bar
    assert usual.leaderboard_.loss[0] > lenient.leaderboard_.loss[0]
    assert re.search(rf"Passed over: {lenient.best_name_} \(.*--lenient", usual.verdict_)
    assert "__" not in lenient.best_name_
    assert lenient.fair_
    assert "it is borderline" in lenient.verdict_.splitlines()[0]
    assert f"the choice would be {usual.best_name_}" in lenient.verdict_


def test_only_strict_refuses_to_settle_for_borderline(bar):
    assert quick(TABLE, threshold=bar).fair_
    strict = quick(TABLE, threshold=bar, strict=True)
    assert strict.fair_ is False
    assert strict.verdict_.startswith("No fair model was found")
    with pytest.raises(FairAutoMLError, match="contradict"):
        quick(TABLE, strict=True, lenient=True)


@pytest.mark.parametrize("seed", range(6))
def test_noise_is_never_fair(seed):
    table = scores_table(1000, seed).assign(y=np.random.default_rng(seed + 50).random(1000) < 0.6)
    assert not quick(table, "y", families="Linear,LightGBM").leaderboard_.fair.any()


@pytest.mark.parametrize("metric", ["dpr", "eod"])
def test_every_variant_selects_about_as_many_as_its_twin(metric):
    table, fresh = scores_table(3000, gap=1.5), scores_table(30_000, 1, gap=1.5)
    options = {"threshold": 0.85 if metric == "dpr" else 0.12, "mitigations": list(MITIGATIONS)}
    model = quick(table, "y", metric=metric, cutoff=0.7, **options)
    shares = {name: each.predict(fresh).mean() for name, each in model.run_.models.items()}
    twin = next(share for name, share in shares.items() if "__" not in name)
    assert len(shares) == 5
    assert max(abs(share / twin - 1) for share in shares.values()) < 0.3
    assert "lifted" not in model.verdict_


def test_the_limit_on_the_share_is_lifted_if_nothing_else_is_fair(monkeypatch):
    monkeypatch.setattr("fairautoml.metrics.decisions._SHARE_LEEWAY", 1e-9)
    model = quick(hiring(4000, hours_matter=True), mitigations="SampleWeighting")
    assert model.fair_
    assert "that limit was lifted" in model.verdict_
    assert model.leaderboard_.selected.nunique() == 2
