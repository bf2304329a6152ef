import pytest
from scipy import stats

from airthrift.statistics import estimate


def test_the_interval_is_that_of_a_one_sample_t_test():
    values = [3.1, 2.4, 5.0, 4.2]
    mean, half_width, _ = estimate(values)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (mean - half_width, mean + half_width) == pytest.approx(tuple(expected))
