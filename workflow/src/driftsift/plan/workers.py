"""Running tasks in long-lived processes.

A shard's arithmetic takes milliseconds and a new Python that loads the kernels takes a second, so
jobs borrow a warm worker. There are never more workers than jobs running at once.
"""

import json
import multiprocessing
import os
import threading
import traceback
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from importlib import import_module
from pathlib import Path
from queue import Empty, LifoQueue
from typing import Any

from driftsift.errors import InputError

JOB_SCRIPT = str(Path(__file__).with_name("job.py"))

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")
_idle: LifoQueue[ProcessPoolExecutor] = LifoQueue()


def perform(task: str, extras: Mapping[str, Any]) -> None:
    """Call the task's stage in this process, with `extras`: paths, and what changes no result."""
    # Every rule runs on one thread. Stages import NumPy, which reads these, only below.
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, "1"))
    described = json.loads(task)
    module, _, function = described["stage"].partition(".")
    stage = getattr(import_module(f"driftsift.stages.{module}"), function)
    stage(**described["arguments"], **extras)


def perform_logged(task: str, extras: Mapping[str, Any], log: Path) -> str | None:
    """Perform a task, and return why it failed, if it did."""
    try:
        log.write_text(f"{task}\n")
        perform(task, extras)
    except Exception as error:
        with log.open("a") as file:
            traceback.print_exc(file=file)
        return str(error) if isinstance(error, InputError) else f"{error!r}. See {log}."
    return None


def perform_in_worker(task: str, extras: Mapping[str, Any], log: Path) -> str | None:
    try:
        worker = _idle.get_nowait()
    except Empty:
        worker = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _end_with_parent)
    try:
        failure = worker.submit(perform_logged, task, extras, log).result()
    except BrokenProcessPool:
        return "The job's process was killed. It may have run out of memory."
    _idle.put(worker)
    return failure


def _end_with_parent() -> None:
    """A worker that outlived a killed run could write into the next one."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
