"""The `driftsift` command. Numeric libraries are imported only once there is work for them."""

import argparse
import gc
import io
import os
import sys
import traceback
from importlib import import_module

from driftsift import __version__
from driftsift.cli.arguments.compare import add_compare
from driftsift.cli.arguments.monitor import add_monitor
from driftsift.cli.arguments.scan import add_scan
from driftsift.cli.arguments.select import add_select
from driftsift.cli.arguments.shared import TABLES
from driftsift.display import printable
from driftsift.errors import InputError
lazy from driftsift.cli.launcher import run

ERROR, INTERRUPTED = 2, 130


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="driftsift",
        description="Which columns of a table have drifted, and which are worth keeping.",
        epilog=f"{TABLES} See `driftsift COMMAND --help`.",
    )
    parser.add_argument("--version", action="version", version=f"driftsift {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    for add in (add_compare, add_scan, add_monitor, add_select):
        add(commands)
    commands.add_parser("run", help="run the packaged workflow here; takes Snakemake's arguments")
    return parser


def _run(arguments: list[str]) -> int:
    if arguments[:1] == ["run"]:
        return run(arguments[1:])
    options = build_parser().parse_args(arguments)
    if options.command != "select":
        # The detector's matrices are small, and starting BLAS's threads costs more than they save.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make a great many objects and no garbage.
    gc.disable()
    try:
        command = import_module(f"driftsift.cli.{options.command}")
    finally:
        gc.freeze()
        gc.enable()
    return command.run(options)


def main(arguments: list[str] | None = None) -> int:
    """Run a command. Status 1 means drift and nothing else, so that a CI gate can trust it."""
    for stream in ("stdout", "stderr"):
        if getattr(sys, stream) is None:  # the caller has closed it
            setattr(sys, stream, open(os.devnull, "w"))  # noqa: PTH123, SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _run(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        print("driftsift: interrupted", file=sys.stderr)
        return INTERRUPTED
    except (InputError, OSError) as error:
        lines = map(printable, str(error).split("\n"))
        print("driftsift:", "\n".join(lines), file=sys.stderr)
    except MemoryError:
        print("driftsift: Out of memory. Use fewer rows or columns.", file=sys.stderr)
    except Exception:
        traceback.print_exc()
        print("driftsift: That is a fault in driftsift, not in your table.", file=sys.stderr)
    return ERROR


if __name__ == "__main__":
    sys.exit(main())
