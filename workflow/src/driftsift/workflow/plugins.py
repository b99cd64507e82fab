"""The one loader of detectors, shifts, selectors and predictors, built in or a researcher's own."""

import json
import os
import pickle
import subprocess
import weakref
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from driftsift.errors import InputError
from driftsift.project import PACKAGE
from driftsift.workflow.wire import Handle, defined_function, send


def load(spec: Mapping[str, Any]) -> Callable[..., Any]:
    """The function that a rule's `function_spec` describes, with its `params` bound by name."""
    if not spec["function"].rpartition(":")[0].endswith(".py"):
        return resolve_name(spec["function"])
    if spec.get("environment"):
        return partial(_PluginProcess(spec).call, 0, "__call__")
    return defined_function(spec["function"], spec["params"])


class _PluginProcess:
    """The plug-in, run by its environment's Python. That needs NumPy and pandas, and no more."""

    def __init__(self, spec: Mapping[str, Any]) -> None:
        self.name = f"{spec['function']}, in the environment {spec['conda']},"
        located = json.loads(Path(spec["environment"]).read_bytes())
        inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        self.process: Any = subprocess.Popen(
            [located["python"], "-s", PACKAGE / "workflow/job.py", "--serve"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=inherited | located["variables"],
        )
        weakref.finalize(self, self.process.communicate)
        assert self.process.stdin
        send((spec["function"], spec["params"]), self.process.stdin)

    def call(self, number: int, method: str, /, *arguments: Any, **options: Any) -> Any:
        try:
            send((number, method, arguments, options), self.process.stdin)
            answer, failure = pickle.load(self.process.stdout)
        except EOFError, BrokenPipeError:
            raise InputError(f"{self.name} ended early. Does it have NumPy and pandas?") from None
        if failure:
            raise InputError(f"{self.name} failed:\n{failure}")
        return _RemoteEstimator(self, answer) if isinstance(answer, Handle) else answer


class _RemoteEstimator:
    def __init__(self, process: _PluginProcess, handle: Handle) -> None:
        self._call = partial(process.call, handle.number)

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return partial(self._call, method)
