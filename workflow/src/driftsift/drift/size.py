"""How large a change is, and how large it must be to matter. Every command uses this one rule."""

from collections.abc import Collection, Hashable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from driftsift.columns.matching import find_name
from driftsift.errors import InputError

MIN_EFFECT = 0.1
type MinEffect = float | Mapping[Any, float] | None

LARGEST_EFFECT = 2.0  # of two tables that have no score in common
_NEXT_TO_NONE = 1e-4  # a share, so that a handful of rows in a million is not an infinite ratio


def shift_effect(means: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """The difference of two tables' mean scores, in standard deviations of an even mix of both."""
    variance = squares.mean(axis=0) - means.mean(axis=0) ** 2
    return np.abs(means[1] - means[0]) / np.sqrt(np.maximum(variance, 1e-30))


def ratio_effect(ratio: Any) -> Any:
    """A factor on the scale of standard deviations: 1.5 is just large enough to matter."""
    return np.minimum(np.abs(np.log(ratio)) / 4, LARGEST_EFFECT)


def share_effect(before: Any, after: Any) -> Any:
    """From the odds ratio, which shows what a rare share's standard deviation hides."""
    old, new = (
        (np.clip(share, 0, 1) + _NEXT_TO_NONE) / (1 - np.clip(share, 0, 1) + _NEXT_TO_NONE)
        for share in (before, after)
    )
    return ratio_effect(new / old)


def least_effects(min_effect: MinEffect, names: Collection[Hashable]) -> dict[Hashable, float]:
    """The effect that matters in each column. In a mapping, the key None stands for the rest."""
    given: dict[Any, Any] = (
        dict(min_effect) if isinstance(min_effect, Mapping) else {None: min_effect}
    )
    usual = given.pop(None, None)
    least = dict.fromkeys(names, MIN_EFFECT if usual is None else usual)
    least |= {find_name(name, names): value for name, value in given.items()}
    for value in least.values():
        if not isinstance(value, Real) or not float(value) >= 0:
            raise InputError(f"min_effect must be a number, 0 or more, not {value!r}.")
    return least
