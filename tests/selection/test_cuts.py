import numpy as np

from driftsift.selection.c45.cuts import _fractional_log
from driftsift.selection.c45.table import LOGS


def test_the_tabled_logarithm_is_exact_but_for_rounding(rng):
    logs = LOGS.view(np.recarray)
    weights = np.append(10 ** rng.uniform(-6, 9, 2000), [1, 2 - 1e-15, 0.5])
    found = np.array([_fractional_log.py_func(logs, weight) for weight in weights])
    np.testing.assert_allclose(found / weights, np.log2(weights), rtol=0, atol=3e-14)
    assert [_fractional_log.py_func(logs, weight) for weight in (0, -1e-17, 1e-7)] == [0, 0, 0]
