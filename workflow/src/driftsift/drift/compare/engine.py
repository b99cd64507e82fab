"""From matched columns and their units to named columns. `compare` and `scan` both come here."""

from collections.abc import Hashable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from driftsift.columns.deciding import TESTED
from driftsift.columns.matching import Column, match_names
from driftsift.columns.units.finding import Units
from driftsift.drift.breakage.probes import health_probes, jump_probes, lone_gap_probes
from driftsift.drift.compare.by_row import ByRow
from driftsift.drift.compare.by_unit import ByUnit
from driftsift.drift.compare.localising import Localiser


class Outcome(NamedTuple):
    calibration: ByRow
    found: Localiser
    probes: list[Column]  # they follow the tested columns in `found`


def without_keys(
    columns: Sequence[Column], units: Units, types: Mapping[Any, str] | None
) -> tuple[list[Column], list[Column]]:
    """The columns to test, and those set aside. A type that the user gave is final."""
    typed = set(match_names(types or (), [column.name for column in columns]).values())
    tested: list[Column] = []
    set_aside: list[Column] = []
    for column in columns:
        if column.kind in TESTED and column.name in units.keys and column.name not in typed:
            kind, reason = units.keys[column.name]
            column = column._replace(kind=kind, reason=reason)
        (tested if column.kind in TESTED else set_aside).append(column)
    return tested, set_aside


def localise(
    tested: Sequence[Column],
    set_aside: Sequence[Column],
    units: Units,
    least: Mapping[Hashable, float],
    alpha: float,
    seed: int,
) -> Outcome | None:
    """None if there is nothing to test."""
    probes = health_probes(set_aside) + lone_gap_probes(tested)
    if units.labels is not None and units.consecutive:
        probes += jump_probes(tested, units.labels)
    columns, rng = [*tested, *probes], np.random.default_rng(seed)
    if not columns:
        return None
    with one_thread():
        by_row = units.labels is None
        calibration = ByRow(columns, alpha, rng) if by_row else ByUnit(columns, alpha, rng, units)
        effects = [least[column.name] for column in columns]
        # Copies of a row aside, units keep two tables' distributions from agreeing exactly.
        roughly = not by_row and units.kind != "copies"
        found = Localiser(calibration, effects, len(probes), roughly)
        return Outcome(calibration, found, probes)


def one_thread() -> AbstractContextManager[Any]:
    """More threads only slow such small matrices, and would let rounding depend on the machine."""
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
