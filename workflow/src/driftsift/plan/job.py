"""Run one task in a process of its own: `python job.py TASK LOG NAME=PATH...`.

The package is loaded from beside this file. A conda environment then needs only the lock, and no
other package leaks in from where driftsift is installed.
"""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path


def main(task: str, log: str, *paths: str) -> str | None:
    spec = spec_from_file_location("driftsift", Path(__file__).parents[1] / "__init__.py")
    assert spec and spec.loader
    sys.modules["driftsift"] = package = module_from_spec(spec)
    spec.loader.exec_module(package)

    from driftsift.plan.workers import perform_logged

    return perform_logged(task, dict(path.split("=", 1) for path in paths), Path(log))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
