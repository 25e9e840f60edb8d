import numpy as np
import pytest

import rfselect
from rfselect.studies import designs


def test_study_1_shares_one_noise_vector_among_the_six_blocks():
    simulation = rfselect.simulate(3, k=10, samples=4000, variables=70)
    blocks = simulation.dataset.values[:, :60].reshape(4000, 6, 10)
    noise = blocks[:, :, -1] - blocks[:, :, 0]
    assert np.allclose(noise, noise[:, :1])
    assert noise.std() == pytest.approx(0.51 * 0.3, rel=0.05)
    assert simulation.true_variables == [f"block{block}_{j}" for block in (1, 2, 3) for j in range(1, 11)]


def test_study_1_has_logit_slopes_3_2_1_on_the_standardised_bases():
    from sklearn.linear_model import LogisticRegression

    dataset = designs.study_1(np.random.default_rng(0), 1, 20_000, 6, sign=-1).dataset
    is_case = dataset.column("class").values == 0
    slopes = LogisticRegression(C=1e6).fit(designs.standardised(dataset.values), is_case).coef_[0]
    assert slopes == pytest.approx([-3, -2, -1, 0, 0, 0], abs=0.15)


def test_each_class_has_twenty_samples_or_a_fifth():
    for seed in range(30):
        outcome = rfselect.simulate(seed, k=1, samples=10, variables=6).dataset.column("class").values
        assert 2 <= outcome.sum() <= 8


def test_study_2_shifts_some_variables_and_permutes_the_others():
    rng = np.random.default_rng(0)
    base = 7 * (rng.normal(size=(2000, 1)) + 0.2 * rng.normal(size=(2000, 60)))
    simulation = designs.study_2(rng, base, 34)
    values, is_case = simulation.dataset.values, simulation.dataset.column("class").values == 0
    half_difference = (values[is_case].mean(axis=0) - values[~is_case].mean(axis=0)) / 2
    assert len(simulation.true_variables) == 32
    assert np.abs(half_difference) == pytest.approx(simulation.effects, abs=0.1)
    assert np.abs(np.triu(np.corrcoef(values[:, simulation.effects == 0].T), 1)).max() < 0.1


def test_the_correlation_design_correlates_its_first_four():
    expected = np.eye(12)
    expected[:4, :4] = 0.9 + 0.1 * np.eye(4)
    values = designs.correlation(np.random.default_rng(0), 10_000).dataset.values
    assert np.corrcoef(values.T) == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("options", [{"k": 0}, {"samples": 3}, {"variables": 59}, {"samples": 10**9}])
def test_impossible_shapes_are_refused(options):
    with pytest.raises(rfselect.InputError, match="samples"):
        rfselect.simulate(**options)
