"""The `driftsift` command. Numeric libraries are imported only once there is work for them."""

import argparse
import gc
import io
import sys
import traceback
from importlib import import_module
from pathlib import Path

from driftsift import __version__
from driftsift.errors import InputError

ERROR, INTERRUPTED = 2, 130
_TABLES = "A table is CSV or TSV (compressed too), Parquet, ARFF, Excel, or openml:ID."
_STATUS = "Exit status: 0 if no column drifted, 1 if some did, 2 on an error."


def _size(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, 0 or more")
    return int(text)


def _column_type(text: str) -> tuple[str, str]:
    name, _, kind = text.rpartition("=")
    if not name or kind not in ("number", "category", "date", "identifier"):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not COLUMN=number, COLUMN=category, COLUMN=date or COLUMN=identifier"
        )
    return name, kind


def _add_shared(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("columns and chance").add_argument
    add("--ignore", action="append", default=[], metavar="COLUMN", help="leave it out; repeatable")
    add(
        "--type",
        action="append",
        default=[],
        type=_column_type,
        metavar="COLUMN=TYPE",
        help="number, category, date or identifier; the last two are set aside; repeatable",
    )
    add("--alpha", type=float, default=0.05, help="the chance of any false alarm (default 0.05)")
    add("--seed", type=_count, default=0, help="the same seed gives the same answer (default 0)")

    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print JSON in place of the table")
    add("--html", type=Path, metavar="FILE", help="also write a self-contained page")

    add = parser.add_argument_group(
        "reading",
        "Needed only when a message asks. Give one twice to set it for each table in turn.",
    ).add_argument
    add("--encoding", action="append", metavar="NAME", help="such as cp1252 (default utf-8)")
    add("--separator", action="append", metavar="CHAR", help="between fields; 'tab' for a tab")
    add("--decimal", action="append", metavar="MARK", help="'.' or ',', which settles 1.234")
    add("--dates", action="append", choices=["dmy", "mdy"], help="settles 01/02/2024")
    add("--header", action="append", type=_count, metavar="ROW", help="from 1; 0 if there is none")
    add("--sheet", action="append", metavar="NAME", help="the sheet of a workbook")
    add(
        "--missing",
        action="append",
        default=[],
        metavar="TEXT",
        help="another spelling of a missing value, in every table; repeatable",
    )


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="driftsift",
        description="Which columns of a table have drifted, and which are worth keeping.",
        epilog=f"{_TABLES} See `driftsift COMMAND --help`.",
    )
    parser.add_argument("--version", action="version", version=f"driftsift {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, example: str, ending: str) -> argparse.ArgumentParser:
        return commands.add_parser(
            name,
            help=summary,
            usage=f"driftsift {name} {example} [options]",
            description=f"{summary.capitalize()}. {_TABLES}",
            epilog=ending,
        )

    compare = command("compare", "say which columns drifted", "REFERENCE NEW", _STATUS)
    compare.add_argument("reference", metavar="REFERENCE", help="the table as it should be")
    compare.add_argument("new", metavar="NEW", help="the table to check; columns match by name")
    compare.add_argument(
        "--method",
        choices=["driftsift", "ks"],
        default="driftsift",
        help="ks is the paper's rule: a Kolmogorov-Smirnov test a column, each at alpha",
    )

    scan = command("scan", "say when each column began to drift", "TABLE", _STATUS)
    scan.add_argument("table", metavar="TABLE", help="rows in time order, unless --time is given")
    scan.add_argument("--time", metavar="COLUMN", help="dates or numbers that order the rows")
    scan.add_argument(
        "--window",
        type=_size,
        metavar="SIZE",
        help="rows or, with --time, a span such as 6h, 1d, 1w or 3mo (default: about 50 windows)",
    )
    scan.add_argument(
        "--reference",
        type=_size,
        metavar="TABLE|ROWS",
        help="another table, or how many of the first rows (default: the first fifth)",
    )

    select = command(
        "select",
        "say which columns are worth keeping",
        "TABLE --target NAME",
        "Ctrl-C shows the best subset so far. Exit status: 0, or 2 on an error.",
    )
    select.add_argument("table", metavar="TABLE")
    select.add_argument("--target", required=True, metavar="NAME", help="the class to predict")
    select.add_argument(
        "--direction",
        choices=["auto", "forward", "backward", "both"],
        default="auto",
        help="backward also keeps columns that only help together; auto is both, after a filter"
        " if there are over 100 columns",
    )
    select.add_argument(
        "--seconds", type=float, help="stop searching after this long, with the best subset so far"
    )
    select.add_argument(
        "--recent", metavar="TABLE", help="newer rows: also find a subset without what drifted"
    )
    select.add_argument(
        "--output",
        "-o",
        type=Path,
        metavar="FILE",
        help="write the kept columns (with --recent, those that did not drift) and the target,"
        " as .csv, .tsv, .parquet or .xlsx",
    )
    for each in (compare, scan, select):
        _add_shared(each)
    commands.add_parser("run", help="run the packaged workflow here; takes Snakemake's arguments")
    return parser


def _run(arguments: list[str]) -> int:
    if arguments[:1] == ["run"]:
        from driftsift.launcher import run

        return run(arguments[1:])
    options = build_parser().parse_args(arguments)
    # Imports make a great many objects and no garbage.
    gc.disable()
    try:
        command = import_module(f"driftsift.commands.{options.command}")
    finally:
        gc.freeze()
        gc.enable()
    return command.run(options)


def main(arguments: list[str] | None = None) -> int:
    """Run a command. Status 1 means drift and nothing else, so that a CI gate can trust it."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _run(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        print("driftsift: interrupted", file=sys.stderr)
        return INTERRUPTED
    except (InputError, OSError) as error:
        print(f"driftsift: {error}", file=sys.stderr)
    except MemoryError:
        print("driftsift: Out of memory. Use fewer rows or columns.", file=sys.stderr)
    except Exception:
        traceback.print_exc()
        print("driftsift: That is a fault in driftsift, not in your table.", file=sys.stderr)
    return ERROR


if __name__ == "__main__":
    sys.exit(main())
