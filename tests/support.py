"""Where the tests find the project, the optional public tables and Weka."""

import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MIRROR = ROOT.parent / "shared" / "datasets"
WEKA = Path("/usr/share/java/weka.jar")

needs_mirror = pytest.mark.skipif(not MIRROR.is_dir(), reason="no mirror in ../shared/datasets")
needs_weka = pytest.mark.skipif(
    not (WEKA.is_file() and shutil.which("javac")), reason="Debian's weka or a JDK is missing"
)
