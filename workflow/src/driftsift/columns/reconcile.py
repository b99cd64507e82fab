"""One spelling for each label, flag and gap, and a note for each that is merged.

Slips are judged from the pooled rows. Any other spellings merge only if each table keeps to its
own, in a way that exchangeable rows show with a chance below `BY_CHANCE`.
"""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from driftsift.columns.cells import Cells, present
from driftsift.columns.spellings import MAYBE_MISSING, label_key

BY_CHANCE = 1e-3

_MOST_LABELS = 20_000
_FLAGS = [("yes", "no"), ("y", "n"), ("t", "f"), ("true", "false"), ("1", "0")]
_MOST_FLAG_SPELLINGS = 8
_WHOLE_AS_FLOAT = re.compile(r"-?\d+\.0")
_GAP = -1


def as_labels(sides: Sequence[Cells]) -> tuple[list[np.ndarray], np.ndarray]:
    """Each side's positions in one list of texts, or -1.

    A table that stores the labels as numbers takes the other's spelling of them, such as 02134.
    """
    words = next((side.words for side in sides if len(side.codes)), np.empty(0, object))
    if all(len(side.codes) for side in sides):
        return [side.codes for side in sides], words
    spellings: dict[float, set[int]] = defaultdict(set)
    for side in sides:
        if len(side.codes):
            used, first = np.unique(side.codes, return_index=True)
            for code, number in zip(used.tolist(), side.numbers[first].tolist(), strict=True):
                if number == number and not _WHOLE_AS_FLOAT.fullmatch(words[code]):
                    spellings[number].add(code)
    texts = {word: place for place, word in enumerate(words.tolist())}

    def place_of(number: float, side: Cells) -> int:
        if len(spellings.get(number, ())) == 1:
            return min(spellings[number])
        text = str(bool(number)) if side.boolean else _spelled(number, side.single)
        return texts.setdefault(text, len(texts))

    codes = []
    for side in sides:
        if len(side.codes):
            codes.append(side.codes)
            continue
        distinct = np.unique(present(side.numbers) + 0.0)
        places = [place_of(number, side) for number in distinct.tolist()]
        # NaN sorts last, where it finds the code of a gap.
        codes.append(np.array([*places, _GAP], np.intp)[distinct.searchsorted(side.numbers)])
    return codes, np.array(list(texts), object)


def _spelled(number: float, single: bool) -> str:
    return str(np.float32(number) if single else number).removesuffix(".0")


def _spelling_key(label: str) -> str:
    key = label_key(label)
    if _WHOLE_AS_FLOAT.fullmatch(key):
        return key.removesuffix(".0")
    return key.removesuffix(".") if key[-2:-1].isalpha() else key


def _may_be_respelled(text: pa.Array) -> bool:
    """A quick look, which spares most columns a loop over their labels."""
    if len(text) < 50:
        return True
    letters = np.frombuffer(text.buffers()[2], np.uint8)
    if letters.max() > 127:
        return True
    bare = pc.ascii_lower(text)
    if ((letters <= ord(" ")) | (letters == ord("."))).any():
        bare = pc.replace_substring_regex(bare, r"\.0$|[\x00- .]", "")
    return not bare.equals(text) and len(bare.unique()) < len(text)


def _log_chance_apart(counts: np.ndarray, share: float) -> float:
    """Of each table keeping to one spelling. `share` is the reference's part of the rows."""
    return float(counts[0].max() * math.log(share) + counts[1].max() * math.log(1 - share))


def _keeps_to_one(uses: np.ndarray, key: str) -> bool:
    """In a short code, such as "a" beside "A", even a rare spelling may mean something."""
    *_, second, first = sorted(uses.tolist())
    return second <= (max(1, first / 5) if len(key) > 2 else 0)


def _respellings(labels: np.ndarray, counts: np.ndarray, share: float) -> dict[int, int]:
    """Merge "Paris", "PARIS" and "Paris.", unless a table makes real use of two of them."""
    groups = defaultdict(list)
    for place in np.flatnonzero(counts.any(axis=0)).tolist():
        groups[_spelling_key(labels[place])].append(place)
    merged, apart, log_chance = [], [], 0.0
    several = {key: group for key, group in groups.items() if len(group) > 1}
    for key, group in several.items():
        uses = counts[:, group]
        is_number = any(_WHOLE_AS_FLOAT.fullmatch(labels[place]) for place in group)
        if is_number or _keeps_to_one(uses.sum(axis=0), key):
            merged.append(group)
        elif len(uses) == 2 and all(_keeps_to_one(side, key) for side in uses):
            apart.append(group)
            log_chance += _log_chance_apart(uses, share) + math.log(2)
    choices = math.comb(len(several) - len(merged), len(apart))
    if log_chance + math.log(choices) < math.log(BY_CHANCE):
        merged += apart
    changes: dict[int, int] = {}
    for group in merged:
        plain = [place for place in group if not _WHOLE_AS_FLOAT.fullmatch(labels[place])]
        usual = max(plain or group, key=lambda place: (*counts[:, place].tolist(), labels[place]))
        changes |= {place: usual for place in group if place != usual}
    return changes


def _gap_spellings(
    labels: np.ndarray, counts: np.ndarray, gaps: np.ndarray, share: float
) -> dict[int, int]:
    """Read "-" or "None" as missing if the other table has gaps and never says so."""
    if len(gaps) < 2 or np.count_nonzero(gaps) != 1:
        return {}
    worded = int(gaps[0] > 0)
    places = [
        place
        for place, label in enumerate(labels)
        if len(label) < 8 and label.lower() in MAYBE_MISSING
    ]
    uses = np.c_[counts[:, places].sum(axis=1), gaps]
    if not uses[worded, 0] or uses[1 - worded, 0]:
        return {}
    return (
        dict.fromkeys(places, _GAP) if _log_chance_apart(uses, share) < math.log(BY_CHANCE) else {}
    )


def _flag_spellings(labels: np.ndarray, counts: np.ndarray) -> dict[int, int]:
    """Read one table's "Y" and "N" as the other's "yes" and "no"."""
    if len(counts) < 2 or np.count_nonzero(counts) > _MOST_FLAG_SPELLINGS or counts.all(0).any():
        return {}
    used = [np.flatnonzero(side).tolist() for side in counts]
    truths = [flag_values(labels[places]) for places in used]
    if not truths[0] or not truths[1]:
        return {}
    old = dict(zip(truths[0], used[0], strict=True))
    return {new: old[truth] for truth, new in zip(truths[1], used[1], strict=True) if truth in old}


def flag_values(labels: Sequence[str] | np.ndarray) -> list[bool] | None:
    """The labels as truths, if they are one pair of words for yes and no."""
    if len(labels) > _MOST_FLAG_SPELLINGS:
        return None
    keys = [_spelling_key(label) for label in labels]
    return next(
        ([key == pair[0] for key in keys] for pair in _FLAGS if set(keys) <= set(pair)), None
    )


def one_spelling(
    name: Hashable, sides: list[np.ndarray], labels: np.ndarray, notes: list[str]
) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
    """Each side's positions or NaN, the sorted labels that are left, and each side's counts."""
    text = pa.array(labels, pa.large_string())
    tally = np.array([np.bincount(side + 1, minlength=len(labels) + 1) for side in sides])
    counts, gaps, share = tally[:, 1:].copy(), tally[:, 0], len(sides[0]) / tally.sum()
    changes: dict[int, int] = {}
    if len(labels) <= _MOST_LABELS:
        changes = _gap_spellings(labels, counts, gaps, share)
        counts[:, list(changes)] = 0
        respelled = _flag_spellings(labels, counts)
        if not respelled and _may_be_respelled(text):
            respelled = _respellings(labels, counts, share)
        changes |= respelled
    if changes:
        shown = ("missing" if new == _GAP else repr(labels[new][:40]) for new in changes.values())
        pairs = zip(list(changes)[:3], shown, strict=False)
        told = [f"{labels[old][:40]!r} is read as {new}" for old, new in pairs]
        more = f", and {len(changes) - 3:,} more likewise" * (len(changes) > 3)
        notes.append(f"In {name}, {', '.join(told)}{more}.")
    counts[:, list(changes)] = 0
    kept = np.flatnonzero(counts.any(axis=0))
    kept = kept[pc.sort_indices(text.take(kept)).to_numpy()]
    places = np.full(len(labels) + 1, _GAP)
    places[kept] = np.arange(len(kept))
    places[list(changes)] = places[list(changes.values())]
    counts = np.array([np.bincount(places[:-1] + 1, uses, len(kept) + 1) for uses in tally[:, 1:]])
    positions = np.where(places == _GAP, np.nan, places)
    return [positions[side] for side in sides], labels[kept], counts[:, 1:]
