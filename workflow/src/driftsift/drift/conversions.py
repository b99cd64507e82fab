"""Naming a change of unit, on evidence that ordinary growth would not give."""

import numpy as np

from driftsift.drift.compare.undo import fits, outline, thin
from driftsift.drift.ks import ks_statistic

_BEYOND_GROWTH = 50.0  # a factor
_HOTTEST = 250.0  # Far above this, the offset of a temperature is lost in its factor.
_FEWEST_VALUES = 8

_FACTORS: dict[float, str] = {
    **{10.0**power: f"{10**power:,}" for power in (1, 2, 3, 4, 6, 9)},
    12: "12, as between years and months or feet and inches",
    24: "24, as between days and hours",
    60: "60, as between hours, minutes and seconds",
    3600: "3,600, as between hours and seconds",
    86400: "86,400, as between days and seconds",
    2.54: "2.54, as between inches and centimetres",
    1 / 0.3048: "3.28, as between metres and feet",
    1.609344: "1.61, as between miles and kilometres",
    1 / 0.45359237: "2.2, as between kilograms and pounds",
}
# The window is the reference times a factor, plus an offset.
_UNITS = [
    *((factor, 0.0, f"multiplied by {text}") for factor, text in _FACTORS.items()),
    *((1 / factor, 0.0, f"divided by {text}") for factor, text in _FACTORS.items()),
    (1.8, 32.0, "Celsius became Fahrenheit"),
    (1 / 1.8, -32 / 1.8, "Fahrenheit became Celsius"),
]


def find_conversion(old: np.ndarray, new: np.ndarray) -> str | None:
    """The usual conversion that restores sorted, finite `new` to `old`, if there is evidence."""
    fewer, more = sorted([_zero_share(old), _zero_share(new)])
    if more > 0.5:  # No factor moves the zeros, or makes new ones.
        if fewer < more / 2:
            return None
        old, new = old[old != 0], new[new != 0]
    if min(len(old), len(new)) < 5:
        return None
    old, new = thin(old), thin(new)
    if old[0] == old[-1] or fits(old, new):
        return None
    factors, offsets = np.array([unit[:2] for unit in _UNITS]).T
    misfit = np.abs((outline(new) - offsets[:, None]) / factors[:, None] - outline(old)).sum(axis=1)
    gap = ks_statistic(old, new)
    for best in np.argsort(misfit)[:3].tolist():
        factor, offset, description = _UNITS[best]
        if offset and np.abs(outline(old)).max() > _HOTTEST:
            continue
        restored = (new - offset) / factor
        left = ks_statistic(old, _snap(restored, old))
        if _lands_on_grid(restored, old, _step(new) / factor) or _lands_on_grid(
            old * factor + offset, new, _step(old) * factor
        ):
            if left < max(gap / 2, 0.05):
                return description
        elif _needs_no_grid(old, new, factor, offset) and left < gap / 3:
            # A plain move is the simpler story unless it fits far worse.
            moved = np.abs(outline(new) - outline(old) - np.median(new) + np.median(old)).sum()
            if moved >= 2 * misfit[best] and fits(old, _snap(restored, old)):
                return description
    return None


def _needs_no_grid(old: np.ndarray, new: np.ndarray, factor: float, offset: float) -> bool:
    """No growth is so large, or has an offset. Counts, though, may well grow tenfold."""
    size = max(factor, 1 / factor)
    counts = _step(old) >= 1 and _step(new) >= 1
    # An offset shows only in values that keep clear of zero, or cross it, as amounts do not.
    shifted = offset != 0 and all(
        side[0] < 0 or side[0] > np.median(side) / 4 for side in (old, new)
    )
    return size >= _BEYOND_GROWTH or shifted or (size >= 10 and not counts)


def _lands_on_grid(converted: np.ndarray, rounded: np.ndarray, own_step: float) -> bool:
    """Whether `converted` has only values such as `rounded` has, though it could have others."""
    step, values = _step(rounded), np.unique(converted)
    if not step or own_step > 0.6 * step or len(values) < _FEWEST_VALUES:
        return False
    slack = own_step / step / 2 + 1e-3
    on_grid = np.mean(np.abs(values / step - np.rint(values / step)) <= slack)
    return bool(on_grid > 0.95 and (2 * slack) ** len(values) < 1e-4)


def _step(values: np.ndarray) -> float:
    """The power of ten to which the values are rounded, or 0 if they are not."""
    for step in 10.0 ** np.arange(0, -7, -1):
        scaled = values / step
        if np.abs(scaled).max() < 1e12 and (np.abs(scaled - np.rint(scaled)) < 1e-4).all():
            return float(step)
    return 0.0


def _zero_share(values: np.ndarray) -> float:
    return np.count_nonzero(values == 0) / len(values)


def _snap(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Restore the ties that rounding after a conversion broke."""
    above = np.clip(known.searchsorted(values), 1, len(known) - 1)
    nearest = known[above - (values - known[above - 1] < known[above] - values)]
    return np.sort(np.where(np.abs(values - nearest) <= 0.05 * known.std(), nearest, values))
