"""The types that all parts of the config are made of."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import yaml
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

# Names become paths and shell words.
NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_.-]*"
Name = Annotated[str, Field(pattern=f"^{NAME_PATTERN}$", max_length=80)]
Study = Literal["drift", "selection", "detectors"]
STUDIES: tuple[Study, ...] = ("drift", "selection", "detectors")

type Distinct[Item] = Annotated[
    list[Item], AfterValidator(lambda items: list(dict.fromkeys(items)))
]
# Numbers nested in --config arrive as text, so the types are lax. Through text, true is not 1.
Count = Annotated[int, Field(ge=1, le=100_000_000), BeforeValidator(str)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Alpha = Annotated[float, Field(gt=0, lt=1)]
Windows = Annotated[
    Distinct[Annotated[int, Field(ge=2, le=1_000_000)]], Field(min_length=1), AfterValidator(sorted)
]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)


class StudySettings(Strict):
    """A study's section of the config. A run starts from it, and may set any key for itself."""

    # These keys choose which shards are made, and never what a shard holds. A run that differs in
    # any other key keeps its shards in a folder of its own.
    CHOOSING: ClassVar[set[str]] = set()

    def shares_shards_with(self, run: StudySettings) -> bool:
        shaping = type(self).model_fields.keys() - self.CHOOSING
        return all(getattr(self, key) == getattr(run, key) for key in shaping)


def read_yaml(path: Path) -> Any:
    return yaml.load(path.read_bytes(), yaml.CSafeLoader)


def unknown(name: str, known: Iterable[str]) -> str:
    nearest = get_close_matches(name, list(known), n=1)
    return f"{name!r} is not known" + (f"; did you mean {nearest[0]!r}?" if nearest else "")
