"""A run that is killed, or cannot write, never leaves a wrong result."""

import os
import random
import resource
import signal
import subprocess
import time
from contextlib import suppress

import pytest

from workflow.checkout import Checkout

pytestmark = pytest.mark.slow
KILLS = int(os.environ.get("DRIFTSIFT_KILLS", 3))


@pytest.fixture(scope="module")
def undisturbed_seconds(finished, tmp_path_factory):
    project = Checkout.create(tmp_path_factory.mktemp("undisturbed"))
    start = time.monotonic()
    project.run()
    return time.monotonic() - start


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_killed_run_recovers(fresh, finished, undisturbed_seconds, seed):
    process = fresh.start(start_new_session=True, stdout=subprocess.DEVNULL)
    with suppress(subprocess.TimeoutExpired):
        process.wait(undisturbed_seconds * random.Random(seed).uniform(0.02, 0.9))
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()

    fresh.run("--unlock")
    fresh.run()
    assert fresh.tables() == finished.tables()
    assert fresh.planned() == {}


def test_a_failed_write_is_an_error_and_the_next_run_is_whole(done, finished):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (25_000, 25_000))

    (done.folder / "results/bundled/index.html").unlink()
    process = done.start(preexec_fn=limit_file_size)
    assert "File too large" in process.communicate()[0]
    assert process.returncode
    assert not list(done.folder.glob("results/bundled/*index.html"))
    done.run()
    assert done.tables() == finished.tables()
