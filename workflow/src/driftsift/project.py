"""Where the workflow, its default settings and the bundled data are."""

from pathlib import Path

PACKAGE = Path(__file__).parent

# A wheel carries the project's folders inside the package; in a checkout they are around it.
ROOT = PACKAGE / "shipped" if (PACKAGE / "shipped").is_dir() else PACKAGE.parents[2]
