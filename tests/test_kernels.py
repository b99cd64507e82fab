"""The kernel cache never gives a stale answer, and no fault of its own stops a run."""

import os
import re
import resource
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from typing import NamedTuple

import numpy as np
import pytest

from driftsift.borrowing import borrowing_kernel, count_bits
from driftsift.project import PACKAGE

SHOW = "from driftsift.caller import outer as f; print(f(), len(f.stats.cache_hits))"
EVERY_KIND_OF_KERNEL = """
import numpy as np, pandas as pd, driftsift as ds
X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)).round(1), columns=list("abc"))
X.iloc[::7, 1] = np.nan
X["d"] = np.where(X["c"] > 0, "p", "q")
y = X["a"] + X["c"] > 0
print(ds.swap_detection_rates(X, 5, 5).to_numpy().tolist(), ds.SUFilter().fit(X, y).selected_)
print(ds.C45Classifier().fit(X, y).to_text())
print(ds.WrapperSelector(direction="backward", max_repeats=1).fit(X, y).selected_)
print(ds.compare(X, X.assign(a=X["a"] + 5)).drifted)
"""


@pytest.fixture
def answer_and_hits(tmp_path):
    """Runs a kernel whose callee, in another file, returns `value`."""
    package = shutil.copytree(PACKAGE, tmp_path / "driftsift")
    (package / "caller.py").write_text(
        "from driftsift.callee import inner\nfrom driftsift.kernels import kernel\n"
        "@kernel\ndef outer():\n    return inner()\n"
    )
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def run(value, **options):
        (package / "callee.py").write_text(
            f"from driftsift.kernels import subkernel\n@subkernel\ndef inner():\n return {value}\n"
        )
        command = [sys.executable, "-B", "-c", SHOW]
        shown = subprocess.check_output(command, cwd=tmp_path, env=env, text=True, **options)
        return tuple(map(int, shown.split()))

    return run


def test_a_cached_kernel_notices_an_edit_to_its_callee_in_another_file(answer_and_hits):
    assert [answer_and_hits(value) for value in (1, 1, 2)] == [(1, 0), (1, 1), (2, 0)]


@pytest.mark.parametrize(("suffix", "kept"), [("nbi", 0), ("nbc", 0.5)])
def test_a_damaged_cache_file_is_compiled_again(answer_and_hits, tmp_path, suffix, kept):
    answer_and_hits(1)
    (file,) = (tmp_path / "cache").rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    assert [answer_and_hits(1), answer_and_hits(1)] == [(1, 0), (1, 1)]


def test_a_full_disk_costs_only_the_cache(answer_and_hits):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    assert answer_and_hits(1, preexec_fn=no_room) == (1, 0)


def test_the_results_are_the_same_without_the_compiler(capsys):
    env = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    command = [sys.executable, "-c", EVERY_KIND_OF_KERNEL]
    interpreted = subprocess.check_output(command, env=env, text=True)
    exec(EVERY_KIND_OF_KERNEL, {})
    assert interpreted == capsys.readouterr().out


class Lent(NamedTuple):
    grid: np.ndarray
    records: np.ndarray
    scale: float


def use_every_operation(lent, first):
    row = lent.grid[1][first:99]
    row[0] = len(row) + len(lent.grid) + count_bits(np.uint64(lent.grid[0][3]))
    lent.records[0] = lent.records[1]
    lent.records[1].weight *= lent.scale
    return row[:2][1]


def test_a_borrowing_kernel_treats_arrays_as_numpy_does(monkeypatch, tmp_path):
    monkeypatch.setattr("driftsift.kernels.CACHE_ROOT", tmp_path)
    monkeypatch.setattr("driftsift.kernels.code_digest", lambda module: "test")
    records = np.array([(1, 2), (3, 4)], [("label", "u4"), ("weight", "f8")])
    lent = Lent(np.arange(8, dtype=np.uint8).reshape(2, 4), records, 0.5)
    compiled = borrowing_kernel(use_every_operation)
    with ThreadPoolExecutor(3) as pool:  # all three make the first call
        copies = [deepcopy(lent) for _ in range(3)]
        assert list(pool.map(compiled, copies, [1, 1, 1])) == [6, 6, 6]
    assert compiled(lent, 1) == 6
    assert (lent.grid[1].tolist(), records.tolist()) == ([4, 7, 6, 7], [(3, 4), (3, 2)])
    with pytest.raises(TypeError, match="contiguous"):
        compiled(lent._replace(grid=lent.grid[:, ::2]), 1)


def test_only_three_files_use_numba_and_none_a_private_name_of_scipy_or_scikit_learn():
    sources = {file.relative_to(PACKAGE): file.read_text() for file in PACKAGE.rglob("*.py")}
    with_numba = [f for f, text in sources.items() if re.search(r"(from|import) numba", text)]
    assert sorted(map(str, with_numba)) == ["borrowing.py", "kernels.py", "spans.py"]
    private = r"from (scipy|sklearn)[\w.]*(\._| import (\([^)]*|.*)\b_)"
    assert not [file for file, text in sources.items() if re.search(private, text)]
