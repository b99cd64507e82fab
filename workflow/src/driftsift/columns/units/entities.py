"""Finding the column that says whose rows these are: a customer, a patient or a machine."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from driftsift.columns.matching import Column
from driftsift.columns.units.resemblance import Resemblance, resemblance
from driftsift.columns.units.split import number_groups, share_apart, side_counts

_KEY_KINDS = ("number", "category", "identifier", "text")
_FEWEST = 10
_MANY = 60  # more than a list of states, carriers or departments has
_SMALL = 40  # rows of one of a few entities
_GLANCE = 256
_LEVEL = 1e-3


class Entity(NamedTuple):
    key: Column
    labels: np.ndarray  # of the pooled rows
    likeness: Resemblance | None  # None if its rows are no more alike than any others
    apart: float  # see `share_apart`
    adjacent: bool  # whether each entity's rows are stored together

    @property
    def is_plainly_a_key(self) -> bool:
        """Numbers out of order might also be a measurement that is fixed for each entity."""
        steps = np.diff(self.key.reference)
        return self.apart > 0.9 and (self.key.kind != "number" or bool(np.mean(steps < 0) < 1e-3))


def find_entities(columns: Sequence[Column], measured: Sequence[Column]) -> list[Entity]:
    """The entity keys among `columns`, the likeliest first."""
    found = []
    for column in _candidates(columns):
        others = [other for other in measured if other is not column]
        judge = _between_tables if len(column.window) else _within_table
        if entity := judge(column, number_groups(column.pooled()), others):
            found.append(entity)
    return sorted(found, key=_merit, reverse=True)


def _merit(entity: Entity) -> tuple[bool, float, int, float]:
    design = entity.likeness.design_effect if entity.likeness else 0
    stored = entity.adjacent or entity.is_plainly_a_key
    return (
        entity.likeness is not None,
        round(entity.apart, 1),
        stored + entity.is_plainly_a_key,
        design,
    )


def _candidates(columns: Sequence[Column]) -> Iterator[Column]:
    """Columns of whole numbers or codes that have many values, and might have new ones."""
    columns = [c for c in columns if c.kind in _KEY_KINDS and c.role != "duration"]
    if not columns:
        return
    step = len(columns[0].reference) // _GLANCE + 1
    glance = np.sort([column.reference[::step] for column in columns], axis=1)
    distinct = np.count_nonzero(glance[:, 1:] > glance[:, :-1], axis=1) + 1
    whole = ~(np.isinf(glance) | (np.rint(glance) < glance) | (np.rint(glance) > glance)).any(
        axis=1
    )
    for i in np.flatnonzero(whole & (distinct >= _FEWEST)):
        new = columns[i].window
        new = new[:: len(new) // _GLANCE + 1]
        seen = glance[i].take(glance[i].searchsorted(new), mode="clip") == new
        unseen, few = new[~seen & (new == new)], max(len(new) / 20, 3)
        if len(unseen) > few and len(columns[i].reference) <= 20 * _GLANCE:
            known = np.sort(columns[i].reference)
            unseen = unseen[known.take(known.searchsorted(unseen), mode="clip") != unseen]
        if not len(new) or len(unseen) > few:
            yield columns[i]


def _between_tables(column: Column, labels: np.ndarray, others: Sequence[Column]) -> Entity | None:
    """Entities come and go. A category whose levels were replaced, or a measurement, is drift."""
    rows = len(column.reference)
    counts = side_counts(labels, rows)
    apart = share_apart(counts)
    if apart < 0.1 or not _look_alike(column, counts):
        return None
    likeness = resemblance(others, labels[:rows])
    alike, adjacent = likeness.is_significant(_LEVEL), _are_adjacent(labels[:rows])
    levels, numeric = np.count_nonzero(counts[0]), column.kind == "number"
    if numeric and (
        (alike and _has_a_trend(likeness))
        or not (adjacent or _is_numbered(column, counts, likeness, apart))
    ):
        return None
    measurement = numeric and alike and not adjacent and _is_smooth(likeness)
    if apart < 0.8:
        smaller = counts.sum(axis=1).argmin()
        newcomers = counts[smaller][counts[1 - smaller] == 0]
        many = levels >= max(_MANY, 2 * likeness.size) and newcomers.max() < newcomers.sum() / 4
        is_key = many and alike and not measurement and _size_fits(counts)
    elif (grows := _grow_with_rows(counts)) is not None:
        many = counts.shape[1] >= _MANY
        is_key = grows and (many or (alike and (numeric or likeness.size <= _SMALL)))
        is_key &= not measurement or _is_dense(column, np.count_nonzero(counts.sum(axis=0)))
    elif alike:
        is_key = (levels >= _MANY or (adjacent and likeness.size <= _SMALL)) and not measurement
    else:
        is_key = levels >= max(_MANY, 10 * likeness.size) and (adjacent or not numeric)
    return Entity(column, labels, likeness if alike else None, apart, adjacent) if is_key else None


def _is_numbered(column: Column, counts: np.ndarray, likeness: Resemblance, apart: float) -> bool:
    """Whether scattered whole numbers show more of a key than that the tables share few of them."""
    low, high = np.nanmin(column.reference), np.nanmax(column.reference)
    among = apart > 0.9 and np.mean((column.window >= low) & (column.window <= high)) > 0.8
    levels = np.count_nonzero(counts[0])
    even = counts[0] @ counts[0] / counts[0].sum() < 2.5 * counts[0].sum() / levels
    return bool(
        among
        or _fixes_another(likeness)
        or (levels >= _MANY and even and _is_dense(column, levels))
    )


def _within_table(column: Column, labels: np.ndarray, others: Sequence[Column]) -> Entity | None:
    """With no second table to show that entities come and go, it takes many small groups."""
    sizes = side_counts(labels, len(labels))[0]
    size, adjacent = sizes @ sizes / sizes.sum(), _are_adjacent(labels)
    if adjacent:
        many = size <= 20 or len(sizes) >= max(_MANY, size / 2)
    else:
        many = len(sizes) >= max(_MANY, 2 * size)
    if not many or sizes[sizes > 1].sum() < 0.6 * len(labels) or sizes.max() > len(labels) / 8:
        return None
    likeness = resemblance(others, labels)
    if not likeness.is_significant(_LEVEL) or likeness.correlation.max() < 0.1:
        return None
    numeric, even = column.kind == "number", size <= 2.5 * sizes.mean()
    if numeric and (_has_a_trend(likeness) or (not adjacent and _is_smooth(likeness))):
        return None
    # Postcodes and products have a few large groups and many small ones.
    numbered = even and (not numeric or _is_dense(column, len(sizes)))
    if not (adjacent or numbered or _fixes_another(likeness)):
        return None
    return Entity(column, labels, likeness, 1.0, adjacent)


def _grow_with_rows(counts: np.ndarray) -> bool | None:
    """Whether the smaller table has fewer levels in proportion, as it has of entities.

    It would have as many levels of a category as a sample of the larger table has. None if the
    tables are too near in size to tell.
    """
    smaller, larger = counts[np.argsort(counts.sum(axis=1), kind="stable")]
    share = smaller.sum() / larger.sum()
    if_entities = share * np.count_nonzero(larger)
    if_category = (1 - (1 - share) ** larger).sum()
    if if_category < 1.5 * if_entities:
        return None
    most = min(np.sqrt(if_entities * if_category), 1.5 * if_entities + 3 * np.sqrt(if_entities))
    return bool(np.count_nonzero(smaller) < most)


def _size_fits(counts: np.ndarray) -> bool:
    """Whether levels that only the new table has are no larger there than an entity should be."""
    old, new = counts
    return not (old == 0).any() or new[old == 0].mean() <= 3 * old[old > 0].mean()


def _look_alike(column: Column, counts: np.ndarray) -> bool:
    """Whether the new values could come from the scheme that numbered or named the old ones."""
    if column.levels:
        known, patterns = (
            [_pattern(column.levels[code]) for code in np.flatnonzero(side)[:_GLANCE]]
            for side in counts
        )
        return bool(np.isin(patterns, known).mean() >= 0.5)
    old, new = (np.unique(side[side == side]) for side in (column.reference, column.window))
    if not np.isfinite(new).all() or (new % 1).any():
        return False
    reach = 20 * (old[-1] - old[0]) * max(1, len(new) / len(old))
    rescaled = len(new) > 2 and not (new % 10).any() and (old % 10).any()
    return bool(old[0] - reach <= np.median(new) <= old[-1] + reach) and not rescaled


def _pattern(label: str) -> str:
    return re.sub(r"[^\W_]+", "a", label)


def _are_adjacent(labels: np.ndarray) -> bool:
    labels = labels[labels >= 0]
    runs = np.count_nonzero(np.diff(labels)) + 1
    return bool(runs <= 1.1 * np.count_nonzero(np.bincount(labels)))


def _is_dense(column: Column, levels: int | np.integer) -> bool:
    return bool(np.nanmax(column.reference) - np.nanmin(column.reference) < 1.2 * levels)


def _trends(likeness: Resemblance) -> np.ndarray:
    """Each feature's correlation with the order of the groups' values."""
    order = np.linspace(-1, 1, len(likeness.means)) * np.sqrt(3)
    return np.abs(order @ likeness.means) / len(order)


def _fixes_another(likeness: Resemblance) -> bool:
    """An entity has attributes, such as its sex, that owe nothing to the order of the keys."""
    # A rare value is constant within small groups by chance.
    common = np.abs(likeness.means).mean(axis=0) > 0.5
    return bool(((likeness.correlation > 0.98) & common & (_trends(likeness) < 0.5)).any())


def _has_a_trend(likeness: Resemblance) -> bool:
    """As a price has, with the size of the thing."""
    varying = _trends(likeness)[likeness.correlation <= 0.98]
    return bool(varying.max(initial=0) > 0.4) and not _fixes_another(likeness)


def _is_smooth(likeness: Resemblance) -> bool:
    """Rows with neighbouring values of a measurement are as alike as rows with the same value."""
    neighbours = (likeness.means[1:] * likeness.means[:-1]).mean(axis=0)
    correlation = likeness.correlation
    closely = (neighbours > 0.9 * correlation) & (correlation > 0.5)
    return bool(neighbours @ correlation > 0.6 * correlation @ correlation or closely.any())
