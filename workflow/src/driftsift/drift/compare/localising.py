"""Find the columns that changed: name the best explanation, set it aside, and look again.

Only the first alarm bears on the family-wise promise. All that follows decides whom to name.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from driftsift.drift import weights
from driftsift.drift.compare.battery import Battery, Rated, build_battery
from driftsift.drift.compare.blame import Explanations, explain
from driftsift.drift.compare.blocks import Block, find_block
from driftsift.drift.compare.blur import BLUR, find_blur
from driftsift.drift.compare.by_row import ByRow, Weighed
from driftsift.drift.compare.dependence import POPULATION, group_columns
from driftsift.drift.compare.marginal import marginal_tests
from driftsift.drift.compare.permutation import Null
from driftsift.drift.compare.undo import disjoint, find_swaps, relations_stayed, swap_fits

_BEYOND_PERMUTATION = 1e-3
_FAINT = 1.5e-3  # Some permutation did as well as a finding with a larger p-value.


class Finding(NamedTuple):
    p_value: float = 1.0
    effect: float = 0.0
    change: str = ""  # what the deciding test is sensitive to
    related: int | None = None  # the column to which its relation changed most
    adjusted: bool = True  # False once the p-value rests on which columns were named before


class Localiser:
    """Runs when made. Columns are known by their position, and any probes come last."""

    def __init__(
        self,
        calibration: ByRow,
        least_effects: Sequence[float],
        probes: int = 0,
        roughly: bool = False,
    ) -> None:
        columns = calibration.columns
        self.findings = [Finding()] * len(columns)
        self.named = np.zeros(len(columns), bool)
        self.swaps: list[tuple[int, int]] = []

        self._calibration, self._columns, self._alpha = calibration, columns, calibration.alpha
        self._binned, self._least = calibration.binned, np.array(least_effects)
        self._modelled = np.arange(len(columns)) < len(columns) - probes
        self._roughly, self._sought_block = roughly, False
        self._marginal = marginal_tests(self._binned)
        varying = np.unique(self._marginal.column)
        if len(varying):
            self._own = calibration.rate_marginals(self._marginal)
            self._strength = np.zeros(len(columns))
            np.maximum.at(self._strength, self._own.column, self._own.evidence)
            modelled = varying[self._modelled[varying]]
            self._groups = group_columns(self._binned, modelled) if len(modelled) else []
            self._groups += list(varying[~self._modelled[varying], None])
            self._name_obvious_changes()
            self._name_subtle_changes()
            if not roughly:
                self._name_blurred()

    def _name_obvious_changes(self) -> None:
        """Name what the bounds settle, so that it never enters a model of the other columns."""
        for i in np.flatnonzero(self._modelled).tolist():
            for found in self._calibration.check(i):
                self._offer(i, Finding(*found))
        self._record(self._own)
        self._name_own_changes(min(self._alpha, _BEYOND_PERMUTATION))

    def _name_subtle_changes(self) -> None:
        groups = [self._weigh(group) for group in self._groups if not self.named[group].all()]
        if not groups:
            return
        null = self._calibration.null(groups)
        rated = [(one.battery, self._calibration.rate(one, null, self._own)) for one in groups]
        # A neighbour cannot disturb a column's own distribution, so such changes are named first.
        own = Rated.joined([tests.take(slice(len(battery.own))) for battery, tests in rated])
        self._record(own)
        self._name_own_changes(self._alpha)
        # Where changes were only just seen, others of their size were only just missed.
        faint = [self.findings[i].p_value > _FAINT for i in np.flatnonzero(self.named)]
        if faint and 2 * sum(faint) >= len(faint) and self._calibration.independent:
            own = own._replace(p_value=own.p_value / weights.FURTHER_LOOK)
            self._record(own.take(self._alarms(own)), adjusted=False)
            self._name_own_changes(self._alpha)
        for battery, tests in rated:
            self._name_changed_relations(battery, tests, null)

    def _name_blurred(self) -> None:
        """Last, since most faults also bring new values, and other tests say more about them."""
        coarse = self._binned.distinct.max(axis=1) > 1
        for i in np.flatnonzero(coarse & self._modelled & ~self.named).tolist():
            if blur := find_blur(self._columns[i]):
                p_value = blur[0] / self._calibration.bound_share
                if p_value <= self._alpha and blur[1] >= self._least[i]:
                    self.findings[i], self.named[i] = Finding(p_value, blur[1], BLUR), True

    def _name_own_changes(self, level: float) -> None:
        p_values, effects = np.array([finding[:2] for finding in self.findings]).T
        fresh = ~self.named & (p_values <= level) & (effects >= self._least)
        if not fresh.any():
            return
        self.named |= fresh
        single = np.flatnonzero(self.named & self._modelled & ~self._swapped()).tolist()
        pairs = find_swaps([self._columns[i] for i in single], self._roughly)
        pairs = [(single[i], single[j]) for i, j in pairs]
        others = np.setdiff1d(np.flatnonzero(self._modelled & ~self._swapped()), pairs)
        self.swaps += [pair for pair in pairs if not relations_stayed(self._binned, pair, others)]
        # A swap may show in only one of its columns.
        unpaired = ~self._swapped()
        for group in self._groups:
            group = group[unpaired[group]]
            if len(group) > 1 and fresh[group].any():
                explanations = explain(self._binned, group, fresh[group], self._strength)
                for pair in self._confirmed(explanations.swaps_behind_own_changes()):
                    self._name_swap(pair, self.findings[pair[0] if fresh[pair[0]] else pair[1]])

    def _name_changed_relations(self, battery: Battery, rated: Rated, null: Null) -> None:
        """One changed column upsets all that depend on it: name one, refit without it, repeat."""
        refitted = False
        while not self.named[battery.group].all():
            if self.named[battery.group].any():
                weighed, refitted = self._weigh(battery.group), True
                battery, rated = weighed.battery, self._calibration.rate(weighed, null, self._own)
                if np.count_nonzero(self.named) <= 2:
                    rated = rated._replace(p_value=rated.p_value / weights.SECOND_LOOK)
            alarms = self._alarms(rated)
            if not alarms.any():
                self._record(rated.take(rated.change != POPULATION), adjusted=not refitted)
                return
            if (specific := alarms & (rated.change != POPULATION)).any():
                alarms = specific
            best = int(np.where(alarms, rated.evidence, -np.inf).argmax())
            found = _finding(rated, best)._replace(adjusted=not refitted)
            if found.change == POPULATION:
                self._name_most_moved(battery, found)
                continue
            suspects = np.isin(battery.group, [rated.column[alarms], rated.partner[alarms]])
            explanations = explain(self._binned, battery.group, suspects, self._strength)
            self._name_culprit(explanations, battery, found, rated.column[best])

    def _name_most_moved(self, battery: Battery, found: Finding) -> None:
        """The columns moved only jointly, so name the one whose own tests came closest."""
        test = battery.own[self._own.evidence[battery.own].argmax()]
        i, change = self._own.column[test], str(self._own.change[test])
        self.findings[i], self.named[i] = found._replace(change=change, adjusted=False), True

    def _name_culprit(
        self, explanations: Explanations, battery: Battery, found: Finding, tested: int
    ) -> None:
        swaps, culprits = explanations.explain_relations(battery)
        confirmed, block = self._confirmed(swaps), self._block()
        if block and self._calibration.is_brief:
            suspected = np.isin(block.columns, battery.group[explanations.suspects])
            block = block if suspected.all() and tested in block.columns else None
        # A swapped pair also looks like a small block, and the swap says more.
        if (
            block
            and confirmed
            and (len(block.columns) < 4 or block.gain < explanations.swapped.max())
        ):
            block = None
        if block:
            for i in block.columns.tolist():
                adjusted = found.adjusted and bool(i == tested)
                self.findings[i] = found._replace(change="block", adjusted=adjusted)
            self.named[block.columns] = True
        elif confirmed:
            self._name_swap(confirmed[0], found)
        else:
            for i in culprits:
                adjusted = found.adjusted and bool(i == tested)
                related = explanations.most_changed_relation(i)
                self.findings[i] = found._replace(related=related, adjusted=adjusted)
                self.named[i] = True

    def _block(self) -> Block | None:
        """A block may span all the groups, so it is sought once, at the first changed relation."""
        if self._sought_block:
            return None
        self._sought_block = True
        varying = np.sort(np.concatenate(self._groups))
        return find_block(self._binned, varying[self._modelled[varying] & ~self.named[varying]])

    def _name_swap(self, pair: tuple[int, int], found: Finding) -> None:
        self.swaps.append(pair)
        for i in pair:
            if not self.named[i]:
                self.findings[i], self.named[i] = found._replace(adjusted=False), True

    def _confirmed(self, pairs: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
        columns, leeway = self._columns, (self._roughly, self._calibration.is_brief)
        return disjoint([(i, j) for i, j in pairs if swap_fits(columns[i], columns[j], *leeway)])

    def _swapped(self) -> np.ndarray:
        return np.isin(np.arange(len(self.named)), self.swaps)

    def _weigh(self, group: np.ndarray) -> Weighed:
        # With units, a kind of row may be one unit, and a test of it would name every odd day.
        left, kinds_of_row = group[~self.named[group]], self._calibration.independent
        battery = build_battery(self._binned, self._marginal, left, kinds_of_row)
        return self._calibration.weigh(battery)

    def _alarms(self, rated: Rated) -> np.ndarray:
        least = np.maximum(self._least[rated.column], self._least[rated.partner])
        return (rated.p_value <= self._alpha) & (rated.effect >= least)

    def _record(self, rated: Rated, adjusted: bool = True) -> None:
        """Offer each column its best test: one that matters if there is one, else the surest."""
        order = np.lexsort((-rated.evidence, rated.p_value, ~self._alarms(rated)))
        columns, first = np.unique(rated.column[order], return_index=True)
        for i, k in zip(columns.tolist(), order[first].tolist(), strict=True):
            self._offer(i, _finding(rated, k)._replace(adjusted=adjusted))

    def _offer(self, i: int, finding: Finding) -> None:
        def rank(one: Finding) -> tuple[bool, float, bool]:
            matters = one.p_value <= self._alpha and one.effect >= self._least[i]
            return not matters, one.p_value, not one.adjusted

        finding = finding._replace(p_value=min(finding.p_value, 1.0))
        if not self.named[i] and rank(finding) <= rank(self.findings[i]):
            self.findings[i] = finding


def _finding(rated: Rated, test: int) -> Finding:
    return Finding(rated.p_value[test], rated.effect[test], str(rated.change[test]))
