import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import FEATURES, people, problem_of

from fairautoml import FairAutoMLError, maximal_correlation, select_samples


def ace(a, b):
    """Alternating conditional expectations, as the thesis estimates it."""
    g = np.random.default_rng(0).normal(size=b.max() + 1)[b]
    f_of_a, g_of_b = np.eye(a.max() + 1)[a], np.eye(b.max() + 1)[b]
    for _ in range(3000):
        f = (f_of_a.T @ (g - g.mean()) / f_of_a.sum(axis=0))[a]
        g = (g_of_b.T @ f / g_of_b.sum(axis=0))[b]
        g = (g - g.mean()) / g.std()
    return np.corrcoef(f, g)[0, 1]


@settings(max_examples=15)
@given(seed=st.integers(0, 1000), height=st.integers(2, 5), width=st.integers(2, 5))
def test_maximal_correlation_equals_ace(seed, height, width):
    rng = np.random.default_rng(seed)
    a = np.arange(200) % height
    b = np.where(rng.random(200) < 0.4, a % width, rng.integers(width, size=200))
    assert maximal_correlation(a, b) == pytest.approx(ace(a, b), abs=1e-3)


def test_maximal_correlation_sees_what_pearson_misses():
    x = np.random.default_rng(0).normal(size=5000)
    assert abs(np.corrcoef(x, x**2)[0, 1]) < 0.1
    assert maximal_correlation(x, x**2) > 0.95
    assert maximal_correlation(x.astype(str), x**2) == maximal_correlation(x, x**2)
    assert maximal_correlation(["a", "b"] * 50, [7] * 100) == 0


@pytest.mark.parametrize("method", ["mc", "mc-sum", "covariance", "random"])
def test_selection_gives_the_starting_rows_then_those_added(method):
    table = people()
    arguments = {
        "sensitive_features": table.sex,
        "n_samples": 130,
        "method": method,
        "random_state": 1,
    }
    rows = select_samples(table[FEATURES], table.hired, **arguments)
    assert len(set(rows)) == len(rows) == 140
    assert table.hired[rows[:10]].value_counts().tolist() == [5, 5]
    np.testing.assert_array_equal(rows, select_samples(table[FEATURES], table.hired, **arguments))


def test_selection_weakens_the_tie_between_the_proxy_and_the_target():
    table = people(4000)
    table["hours"] += 4 * (table.hired == "yes")

    def tie(method):
        rows = select_samples(
            table[FEATURES],
            table.hired,
            sensitive_features=table.sex,
            n_samples=1000,
            method=method,
            random_state=0,
        )
        return maximal_correlation(table.hours[rows], table.hired[rows])

    assert tie("mc") < 0.6 * tie("random")


def test_too_many_samples_are_refused():
    table = people(50)
    with pytest.raises(FairAutoMLError, match="n_samples must be from 0 to 40"):
        select_samples(table[FEATURES], table.hired, sensitive_features=table.sex, n_samples=41)


def test_noise_with_many_levels_is_no_proxy():
    table = people(2000)[[*FEATURES, "sex", "hired"]]
    table["noise"] = [f"n{i}" for i in np.random.default_rng(0).integers(500, size=2000)]
    assert maximal_correlation(table.noise, table.sex) > 0.45
    proxies = problem_of(table).proxies["sex"]
    assert proxies["noise"] < 0.1
    assert next(iter(proxies)) == "hours"
