"""Select again without what drifted. This joins `selection` and `drift`, which never meet."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from driftsift.columns.frames import as_frame, find_name
from driftsift.display import plain, printable
from driftsift.selection.report import SelectionReport
from driftsift.selection.selecting import select_features
lazy from driftsift.drift.compare.detector import compare


@dataclass(repr=False)
class Reselection:
    """What newer rows mean for a subset."""

    first: SelectionReport  # with every column
    drifted: dict[Hashable, str]  # each candidate that drifted or is gone, and why
    without: SelectionReport | None  # None if no selected column must go, or none would be left

    @property
    def drifted_selected(self) -> list[Hashable]:
        return [name for name in self.first.selected if name in self.drifted]

    @property
    def has_no_subset(self) -> bool:
        """Whether a selected column must go, and nothing is left to replace it."""
        return self.without is None and not set(self.drifted_selected) <= set(self.first.included)

    @property
    def last(self) -> SelectionReport:
        return self.without or self.first

    @property
    def selected(self) -> list[Hashable]:
        """The columns to use from now on."""
        return [] if self.has_no_subset else self.last.selected

    @property
    def dropped(self) -> dict[Hashable, str]:
        """Each candidate that is not among `selected`, and why."""
        reasons = self.last.dropped | {
            name: f"drifted: {why}" for name, why in self.drifted.items()
        }
        left = (name for name in self.first.ranking.index if name not in self.selected)
        return {name: reasons[name] for name in left if name in reasons}

    def _cost(self, measure: str) -> float | None:
        before, after = getattr(self.first, measure), getattr(self.without, measure, None)
        return None if before is None or after is None else before - after

    @property
    def outcome(self) -> str:
        if not self.drifted_selected:
            return "None of the selected columns drifted."
        if self.has_no_subset:
            return "Every column drifted, so there is no subset without them."
        if (other := self.without) is None:
            return "The columns that drifted are forced in, so they stay."
        names = ", ".join(map(str, other.selected)) or "none"
        figures = []
        if other.score is not None and (cost := self._cost("score")) is not None:
            change = f"a {'cost' if cost >= 0 else 'gain'} of {other.written(abs(cost))}"
            figures.append(f"{other.metric_name} {other.written(other.score)}, {change}")
        if other.score_recent is not None:
            figures.append(f"{other.written(other.score_recent)} on the recent rows")
        told = f" ({'; '.join(figures)})" if figures else ""
        return f"Best subset without the drifted columns: {names}{told}"

    def to_dict(self) -> dict[str, Any]:
        """The first report's, with the rest under "recent"."""
        fields = ("selected", "score", "score_recent", "accuracy")
        recent = {
            "drifted": list(self.drifted),
            "drifted_selected": self.drifted_selected,
            "reasons": {str(name): why for name, why in self.drifted.items()},
            "dropped": {str(name): why for name, why in self.dropped.items()},
            **{name: getattr(self.without, name, None) for name in fields},
            "score_cost": self._cost("score"),
            "accuracy_cost": self._cost("accuracy"),
        }
        return self.first.to_dict() | {"recent": plain(recent)}

    def __repr__(self) -> str:
        return f"{self.first!r}\n{printable(self.outcome)}"


def select_without_drift(
    frame: Any, target: Any, recent: Any, *, alpha: float = 0.05, **options: Any
) -> Reselection:
    """Select, see which columns have drifted in `recent`, and if need be select again.

    The second search has no drifted column at all, since a drifted stand-in would be no better.
    Columns that are forced in stay. `alpha` is `compare`'s, and `options` are `select_features`'s.
    """
    table = as_frame(frame, "table")
    first = select_features(table, target, recent=recent, **options)
    if first.interrupted:
        return Reselection(first, {}, None)
    candidates = list(first.ranking.index)
    drift = compare(
        table,
        recent,
        alpha=alpha,
        seed=options.get("seed", 0),
        ignore=[first.target],
        group=options.get("group"),
        time=options.get("time"),
        independent=options.get("independent", False),
        types={
            name: kind
            for name, kind in (options.get("types") or {}).items()
            if find_name(name, table.columns) != first.target
        },
    )
    reasons = dict.fromkeys(drift.removed, "not in the recent table")
    reasons |= {name: drift.columns[name].reason for name in drift.drifted if name not in reasons}
    drifted = {name: why for name, why in reasons.items() if name in candidates}
    unwanted = [name for name in drifted if name not in first.included]
    without = None
    if set(unwanted) & set(first.selected) and len(unwanted) < len(candidates):
        exclude = [*first.set_aside, *unwanted]
        again: dict[str, Any] = options | {"exclude": exclude, "task": first.task}
        without = select_features(table, target, recent=recent, **again)
    return Reselection(first, drifted, without)
