"""The settings of the filter-wrapper study."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from driftsift.workflow.settings.fields import (
    Alpha,
    Count,
    Distinct,
    Name,
    Strict,
    StudySettings,
    unknown,
)
from driftsift.workflow.settings.plugins import Plugin, with_plugins

FILTERS = ("none", "su")
# The selector behind each of the paper's searches, by its filter and direction.
PAPER_SEARCHES = {
    ("none", "forward"): "forward",
    ("none", "backward"): "backward",
    ("su", "forward"): "su_forward",
    ("su", "backward"): "su_backward",
}


def _addresses(**modules: str) -> dict[str, str]:
    return {
        name: f"driftsift.studies.filter_wrapper.{module}:{name}"
        for module, names in modules.items()
        for name in names.split()
    }


# Each one's `module:function`. An edit reruns those whose module reaches the edited file.
BUILT_IN_SELECTORS = _addresses(
    own="forward backward su_forward su_backward su_filter fcbf best_first",
    controls="all_features random",
    automatic="auto",
    peers="rfe l1",
)
BUILT_IN_PREDICTORS = _addresses(own="c45", predictors="naive_bayes knn logistic boosting")
FoldCount = Annotated[int, Field(ge=2, le=100)]


class FilterSettings(Strict):
    rule: Literal["share", "threshold", "alpha"]
    share: float = Field(gt=0, le=1)
    threshold: float = Field(ge=0, lt=1)
    alpha: Alpha

    def options(self, seed: int) -> dict[str, Any]:
        """The arguments of `SUFilter`."""
        shuffles = {"random_state": seed} if self.rule == "alpha" else {}
        return {self.rule: getattr(self, self.rule), **shuffles}


class EstimatorPlugin(Plugin):
    typed: bool = False
    """Whether it takes the table as it is. Otherwise it gets floats with no gaps."""


class SelectionSettings(StudySettings):
    CHOOSING = {"selectors", "predictors", "uncached"}

    filter: FilterSettings
    uncached: list[Name]
    cache_mb: Count
    selectors: Distinct[Name]
    predictors: Distinct[Name]
    random_like: Name
    custom: dict[Name, EstimatorPlugin]
    custom_predictors: dict[Name, EstimatorPlugin]

    @model_validator(mode="after")
    def _check(self) -> Self:
        known = {*BUILT_IN_SELECTORS, *self.custom} - {"random"}
        if self.random_like not in known:
            raise ValueError(f"random_like: {unknown(self.random_like, known)}")
        # The paper's protocol is always there, and the lists add to it.
        selectors = ["all_features", *PAPER_SEARCHES.values(), *self.selectors]
        self.selectors = with_plugins(
            "selectors", selectors, BUILT_IN_SELECTORS, "custom", self.custom
        )
        self.predictors = with_plugins(
            "predictors",
            ["c45", *self.predictors],
            BUILT_IN_PREDICTORS,
            "custom_predictors",
            self.custom_predictors,
        )
        return self

    def selector(self, name: str) -> EstimatorPlugin | str:
        return self.custom.get(name) or BUILT_IN_SELECTORS[name]

    def predictor(self, name: str) -> EstimatorPlugin | str:
        return self.custom_predictors.get(name) or BUILT_IN_PREDICTORS[name]

    def selector_options(self, name: str, seed: int) -> dict[str, Any]:
        """The settings that a built-in selector takes, so that no other reruns when one changes."""
        options: dict[str, Any] = {}
        if name in ("su_forward", "su_backward", "su_filter"):
            options["su_filter"] = self.filter.options(seed)
        if name in (*PAPER_SEARCHES.values(), "best_first"):
            options["cache_mb"] = self.cache_mb
        return options


class TableOverride(Strict):
    folds: FoldCount | None = None
    timings: Count | None = None
    uncached: bool | None = None


class SelectionRun(SelectionSettings):
    tables: Distinct[Name] = []
    folds: FoldCount = 3
    timings: Count = 3
    overrides: dict[Name, TableOverride] = {}

    def folds_for(self, dataset: str) -> int:
        return self.overrides.get(dataset, TableOverride()).folds or self.folds

    def timings_for(self, dataset: str) -> int:
        return self.overrides.get(dataset, TableOverride()).timings or self.timings

    def is_timed_uncached(self, dataset: str) -> bool:
        own = self.overrides.get(dataset, TableOverride()).uncached
        return dataset in self.uncached if own is None else own
