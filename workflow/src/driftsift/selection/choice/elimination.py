"""The default search: filter out noise, then drop the weakest columns while the judge agrees.

A subset that is chosen on some folds flatters itself on them. So a smaller one is taken only if it
is shown to be as good as each larger one, and not merely found no worse.
"""

import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from driftsift.selection.choice.evidence import Evidence, Likeness, Pair
from driftsift.selection.choice.judges import HeldOut, Judge
from driftsift.selection.choice.metrics import Metric
from driftsift.selection.choice.problem import Problem, part
from driftsift.selection.folds import Fold
from driftsift.selection.scoring import OutOfTime
from driftsift.selection.search import PATIENCE, SubsetSearch

# A column passes the filter at this level, or where few do at this false discovery rate.
NOISE_LEVEL, FALSE_DISCOVERIES = 0.025, 0.1
# Columns that add nothing beside the others pass too, until there are this many in all.
MOST_STAND_INS = 80
# "As good" is within this share of the skill, and within this share of the error that is left.
SKILL_TOLERANCE, ERROR_TOLERANCE, LEAST_TOLERANCE = 0.01, 0.1, 0.001
# It must hold by this many standard errors. More would keep more columns than Boruta does.
# A twin goes for its likeness, and not for what the folds say, so its trial is less flattered.
STANDARD_ERRORS, TWIN_STANDARD_ERRORS = 1.5, 1.0
# Each step keeps this share of the columns, or the smaller one while there are many.
KEPT_SHARE, KEPT_SHARE_OF_MANY, MANY_COLUMNS = 0.8, 0.65, 20
# It keeps fewer if more columns than that have, together, at most this share of the gain.
NEGLIGIBLE_GAIN = 0.003
# A column of which a stronger one explains this share is tried without, however strong it is.
TWIN_LIKENESS, MOST_TWIN_TRIALS = 0.8, 4


class TriedSubset(NamedTuple):
    columns: np.ndarray
    score: float
    losses: np.ndarray  # of each held-out row
    evaluations: int  # so far
    standard_errors: float = STANDARD_ERRORS


class Support(NamedTuple):
    """For each column of a trial."""

    gains: np.ndarray  # in held-out loss
    z_scores: np.ndarray  # of the gains
    p_values: np.ndarray  # of its following what the other columns leave unexplained

    @property
    def strength(self) -> np.ndarray:
        return self.z_scores.clip(-3) - ndtri(self.p_values.clip(1e-30) / 2)

    @property
    def negligible(self) -> int:
        """How many of the weakest columns surely have next to none of the gain between them."""
        order = self.strength.argsort()
        errors = np.divide(
            self.gains, self.z_scores, np.zeros(len(order)), where=self.z_scores != 0
        )
        at_most = self.gains[order].clip(0).cumsum() + 2 * np.sqrt((errors[order] ** 2).cumsum())
        return int(np.count_nonzero(at_most < NEGLIGIBLE_GAIN * self.gains.clip(0).sum()))


class Deadline:
    """Shared with whoever may want to stop a search early."""

    def __init__(self, seconds: float | None) -> None:
        self.moment = np.inf if seconds is None else time.monotonic() + seconds

    def check(self) -> None:
        if time.monotonic() > self.moment:
            raise OutOfTime


class Elimination:
    """Keeps its trials, so that there is a best subset when it is stopped."""

    def __init__(
        self,
        problem: Problem,
        folds: list[Fold],
        judge: Judge,
        metric: Metric,
        required: np.ndarray,
        most: int,
        deadline: Deadline,
    ) -> None:
        self._problem, self._folds, self._judge, self._metric = problem, folds, judge, metric
        self._required, self._most, self._deadline = required, most, deadline
        self._rows = np.unique(np.concatenate([side for fold in folds for side in fold]))
        tested = np.concatenate([test for _, test in folds])
        self._truth, self._evidence = problem.target.take(tested), Evidence(problem, tested)
        self.evaluations = 0
        self._pairs: list[Pair] = []
        self._first_clean = 0  # the first trial that has no noise in it
        self._blind = self._trial(np.empty(0, int), self._predicted_blind())
        self._perfect = self._score(self._truth.perfect())
        self.trials: list[TriedSubset] = []
        self._latest: HeldOut  # of the last trial
        self.gains: dict[tuple[int, ...], np.ndarray] = {}  # of the columns of some trials
        self.is_noise = np.zeros(problem.frame.shape[1], bool)
        self.searched = 0

    def run(self, allowed: np.ndarray, direction: str) -> None:
        passed = self._filter(allowed)
        trial, held_out = self._try(passed)
        self._first_clean = len(self.trials) - 1
        if direction in ("forward", "both", "best-first"):
            self._add(passed, direction)
        if direction in ("auto", "backward", "both"):
            self._remove(trial, held_out)
        self._try(self._required)
        self._drop_twins()
        self._gains_of(self.chosen())

    def chosen(self) -> TriedSubset:
        """The smallest subset that is as good as the best, within the cap."""
        trials = [trial for trial in self._contenders() if len(trial.columns) <= self._most]
        if not trials:  # stopped above the cap
            return self._strongest_so_far()
        best = max(trials, key=lambda trial: trial.score)
        safe = [trial for trial in trials if self._is_safe(trial, best)] or trials
        enough = max(trial.score for trial in safe) - self._tolerance(best)
        good = [trial for trial in safe if trial.score >= enough]
        return min(good, key=lambda trial: (len(trial.columns), -trial.score))

    def _contenders(self) -> list[TriedSubset]:
        """The trial with the noise still in counts only if the search got no further."""
        return self.trials[self._first_clean :]

    def _strongest_so_far(self) -> TriedSubset:
        columns = self._required
        if self.gains:
            tried, gains = list(self.gains.items())[-1]
            columns = self._strongest(np.array(tried), gains, self._most)
        return TriedSubset(columns, np.nan, np.empty(0), self.evaluations)

    def _filter(self, allowed: np.ndarray) -> np.ndarray:
        """The columns that beat shuffled ones: alone, in a pair, or beside the others."""
        evidence = Evidence(self._problem, self._rows)
        chances = np.ones(len(self.is_noise))
        chances[allowed] = [evidence.p_value(column, evidence.outcome) for column in allowed]
        self._pairs = evidence.pairs(allowed)
        paired = np.array(self._pairs, int).ravel()
        order = np.where(np.isin(allowed, paired), 1, -chances[allowed])
        columns = self._strongest(allowed, order, self._judge.most_columns)
        self.searched = len(columns)

        trial, held_out = self._try(columns)
        support = self._support(trial, held_out)
        level = noise_level(chances[allowed])
        # Fitting a noise column costs held-out loss, which makes this p-value twice too large.
        beside_others = np.fmin(support.p_values, ndtr(-support.z_scores) / 2)
        chances[columns] = np.fmin(chances[columns], beside_others)
        chances[paired] = chances[self._required] = 0
        self.is_noise[allowed] = chances[allowed] > level
        is_passed = chances[columns] <= level
        most = max(MOST_STAND_INS, int((beside_others <= level).sum())) + len(paired)
        order = np.where(np.isin(columns, paired), np.inf, support.strength)
        return self._strongest(columns[is_passed], order[is_passed], most)

    def _remove(self, trial: TriedSubset, held_out: HeldOut) -> None:
        while (size := len(trial.columns)) > max(len(self._required), 1):
            best = max(self._contenders(), key=lambda other: other.score)
            if size <= self._most and trial.score < best.score - 2 * self._tolerance(best):
                break
            kept = min(
                size - 1, round(size * (KEPT_SHARE_OF_MANY if size > MANY_COLUMNS else KEPT_SHARE))
            )
            support = self._support(trial, held_out)
            kept = min(kept, max(size - support.negligible, size // 3, 1))
            kept = max(kept, self._most) if size > self._most else kept
            trial, held_out = self._try(self._strongest(trial.columns, support.strength, kept))

    def _add(self, columns: np.ndarray, direction: str) -> None:
        """A forward search, of which only the steps taken are kept as trials."""

        def scores(subsets: np.ndarray) -> Iterator[float]:
            for subset in subsets:
                yield self._score(self._held_out(np.flatnonzero(subset)).predicted)

        required, allowed = (
            np.isin(np.arange(len(self.is_noise)), c) for c in (self._required, columns)
        )
        search = SubsetSearch(scores, required, allowed, self._most)
        try:
            search.best_first(PATIENCE) if direction == "best-first" else search.forward()
        finally:
            # Few and quick, and a search that was stopped has nothing else to show.
            for step in search.path[1:]:
                subset = np.flatnonzero(step.subset)
                self._latest = self._judge.held_out(self._problem, subset, self._folds, self._pairs)
                self.trials.append(self._trial(subset, self._latest.predicted))

    def _drop_twins(self) -> None:
        """Two copies of a strong column share its credit, so neither is ever the weakest."""
        trial = self.chosen()
        if len(trial.columns) < 2:
            return
        kept: list[int] = []
        twins: list[tuple[float, int]] = []
        is_required = np.isin(trial.columns, self._required)
        likeness = Likeness(self._problem.ranks, trial.columns, self._rows)
        for column in trial.columns[np.lexsort([-self._gains_of(trial), ~is_required])]:
            alike = likeness.of(column)[np.isin(trial.columns, kept)]
            if column not in self._required and alike.max(initial=0) >= TWIN_LIKENESS:
                twins.append((alike.max(), column))
            else:
                kept.append(column)
        if len(twins) > 1 and self._try_without_twins(np.sort(kept)) is self.chosen():
            return
        for _, twin in sorted(twins, reverse=True)[:MOST_TWIN_TRIALS]:
            self._try_without_twins(np.setdiff1d(self.chosen().columns, twin))

    def _try_without_twins(self, columns: np.ndarray) -> TriedSubset:
        trial = self._try(columns)[0]._replace(standard_errors=TWIN_STANDARD_ERRORS)
        self.trials[-1] = trial
        return trial

    def _gains_of(self, trial: TriedSubset) -> np.ndarray:
        if tuple(trial.columns) not in self.gains:
            is_latest = trial is self.trials[-1]
            self._support(trial, self._latest if is_latest else self._held_out(trial.columns))
        return self.gains[tuple(trial.columns)]

    def _strongest(self, columns: np.ndarray, strength: np.ndarray, count: int) -> np.ndarray:
        """The `count` strongest, in the table's order. Required columns are always among them."""
        is_required = np.isin(columns, self._required)
        order = np.lexsort([-strength, ~is_required])
        return np.sort(columns[order[: max(count, is_required.sum())]])

    def _tolerance(self, best: TriedSubset) -> float:
        skill = max(best.score - self._blind.score, 0)
        left = max(ERROR_TOLERANCE * (self._perfect - best.score), LEAST_TOLERANCE * skill)
        return min(SKILL_TOLERANCE * skill, left)

    def _is_safe(self, trial: TriedSubset, best: TriedSubset) -> bool:
        """Whether it is as good as each larger subset, even less its margin of error."""
        loss, blind = self._evidence.mean(best.losses), self._evidence.mean(self._blind.losses)
        if loss >= blind:
            return True
        # Rows have losses but no scores of their own, so the error is converted from loss.
        score_per_loss = min(
            (best.score - self._blind.score) / (blind - loss),
            (self._perfect - best.score) / max(loss, 1e-12),
        )
        margin = trial.standard_errors * score_per_loss
        return all(
            trial.score - margin * self._evidence.standard_error(trial.losses - other.losses)
            >= other.score - self._tolerance(best)
            for other in self._contenders()
            if len(other.columns) > len(trial.columns)
        )

    def _support(self, trial: TriedSubset, held_out: HeldOut) -> Support:
        support = Support(*np.zeros((3, len(trial.columns))))
        perfect, evidence = self._truth.perfect(), self._evidence
        for place, column in enumerate(trial.columns):
            without = held_out.without(column)
            gains = self._truth.losses(without) - trial.losses
            support.gains[place] = evidence.mean(gains)
            support.z_scores[place] = support.gains[place] / (evidence.standard_error(gains) or 1)
            support.p_values[place] = evidence.p_value(column, evidence.standard(perfect - without))
        self.gains[tuple(trial.columns)] = support.gains
        return support

    def _try(self, columns: np.ndarray) -> tuple[TriedSubset, HeldOut]:
        if self.trials and np.array_equal(self.trials[-1].columns, columns):
            return self.trials[-1], self._latest
        self._latest = self._held_out(columns)
        self.trials.append(self._trial(columns, self._latest.predicted))
        return self.trials[-1], self._latest

    def _held_out(self, columns: np.ndarray) -> HeldOut:
        if self.trials:  # the first trial always runs, so that there is something to show
            self._deadline.check()
        self.evaluations += 1
        if not len(columns):
            return HeldOut(blind := self._predicted_blind(), lambda _: blind)
        return self._judge.held_out(self._problem, columns, self._folds, self._pairs)

    def _predicted_blind(self) -> np.ndarray:
        target, weights = self._problem.target, self._problem.weights
        return np.concatenate(
            [
                target.take(train).blind(len(test), part(train, weights))
                for train, test in self._folds
            ]
        )

    def _trial(self, columns: np.ndarray, predicted: np.ndarray) -> TriedSubset:
        return TriedSubset(
            columns, self._score(predicted), self._truth.losses(predicted), self.evaluations
        )

    def _score(self, predicted: np.ndarray) -> float:
        """The mean over the folds in which the metric is defined, or else the negated loss."""
        problem, tests = self._problem, [test for _, test in self._folds]
        parts = np.split(predicted, np.cumsum([len(test) for test in tests])[:-1])
        scores = [
            self._metric(problem.target.take(test), of_fold, part(test, problem.weights))
            for test, of_fold in zip(tests, parts, strict=True)
        ]
        if np.isnan(scores).all():
            return -self._evidence.mean(self._truth.losses(predicted))
        return float(np.nanmean(scores))


def noise_level(p_values: np.ndarray) -> float:
    """NOISE_LEVEL, or less where so many columns are noise that they would be many of those passed.

    The number of discoveries is Benjamini and Hochberg's.
    """
    ordered = np.sort(p_values)
    places = np.arange(1, len(ordered) + 1)
    found = int(places[ordered <= FALSE_DISCOVERIES * places / len(ordered)].max(initial=0))
    return min(NOISE_LEVEL, FALSE_DISCOVERIES * max(found, 1) / max(len(ordered) - found, 1))
