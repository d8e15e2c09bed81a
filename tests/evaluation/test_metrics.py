import numpy as np
import pytest
from scipy import stats

from spacy_simtext.evaluation import metrics
from spacy_simtext.evaluation.metrics import Correlation, Sample, correlations, precision_recall_f1


@pytest.mark.parametrize("seed", range(5))
def test_correlations_agree_with_scipy_on_tied_values(seed):
    random = np.random.default_rng(seed)
    x = random.integers(6, size=40)
    y = x + random.integers(5, size=40)
    pearson, spearman = correlations(x, y)
    assert pearson.value == pytest.approx(stats.pearsonr(x, y).statistic)
    assert spearman.value == pytest.approx(stats.spearmanr(x, y).statistic)
    for picks in (random.integers(40, size=40), random.integers(40, size=7)):
        assert Sample(x).ranks(picks).tolist() == stats.rankdata(x[picks]).tolist()


def test_the_interval_is_near_fishers_and_repeats():
    x, noise = np.random.default_rng(0).normal(size=(2, 400))
    pearson, _ = correlations(x, x + noise, resamples=1000)
    assert (pearson.low, pearson.high) == pytest.approx(stats.pearsonr(x, x + noise).confidence_interval(), abs=0.015)
    assert correlations(x, x + noise, resamples=1000)[0] == pearson


def test_smaller_resamples_of_many_pairs_give_the_same_intervals(monkeypatch):
    x, noise = np.random.default_rng(0).normal(size=(2, 4_000))
    whole = correlations(x, x + noise, resamples=400)
    monkeypatch.setattr(metrics, "MAX_RESAMPLE_SIZE", 400)
    for full, scaled in zip(whole, correlations(x, x + noise, resamples=400), strict=True):
        assert full != scaled  # the intervals are about 0.03 wide
        assert (scaled.value, scaled.low, scaled.high) == pytest.approx((full.value, full.low, full.high), abs=0.004)


@pytest.mark.parametrize(("x", "y"), [([0.1, 0.1, 0.1], [1, 2, 3]), ([1], [1]), ([], [])])
def test_an_undefined_correlation_is_none(x, y):
    assert correlations(x, y, resamples=10) == (Correlation(None), Correlation(None))


def test_precision_recall_f1():
    assert precision_recall_f1(2, 4, 8) == (1 / 2, 1 / 4, 1 / 3)
    assert precision_recall_f1(0, 0, 0) == (0, 0, 0)
