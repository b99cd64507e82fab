"""`driftsift select`: which columns are worth keeping."""

import sys
from argparse import Namespace
from collections.abc import Hashable
from contextlib import nullcontext
from itertools import groupby
from typing import Any

import pandas as pd

from driftsift.cli.inputs import check_outputs, read_inputs, read_options, rereadable
from driftsift.cli.rehearsal import compile_the_rest
from driftsift.cli.terminal import section, show, table
from driftsift.errors import InputError
from driftsift.files import write_text
from driftsift.io.copying import copy_columns
from driftsift.io.writing import check_writable
from driftsift.reselection import Reselection, select_without_drift
from driftsift.selection.report import SelectionReport
from driftsift.selection.selecting import select_features
lazy from driftsift.pages.select import select_page

_DROPPED_LINES, _NAMES_A_LINE = 20, 8
_TREE_LINES = 30


def _selected_lines(report: SelectionReport) -> list[str]:
    shares = report.importance.sort_values(ascending=False, kind="stable")
    has_gains = bool(shares.notna().any())
    names = shares.index if has_gains else [n for n in report.ranking.index if n in shares]
    rows = [
        (
            name,
            *["<1%" if shares[name] < 0.005 else f"{shares[name]:.0%}"] * has_gains,
            f"{report.ranking[name]:.3f}",
            "likely a leak" if name in report.leaks else "forced in" * (name in report.included),
        )
        for name in names
    ]
    return table([("column", *["gain"] * has_gains, "SU", ""), *rows]) if rows else []


def _listed(names: list[Hashable]) -> str:
    more = f" and {len(names) - _NAMES_A_LINE:,} more" if len(names) > _NAMES_A_LINE else ""
    return ", ".join(map(str, names[:_NAMES_A_LINE])) + more


def _dropped_lines(dropped: dict[Hashable, str]) -> list[str]:
    """A line a reason, so that the noise of a wide table takes one."""
    ordered = sorted(dropped, key=lambda name: (dropped[name].startswith("noise"), dropped[name]))
    lines = [
        f"  {why}: {_listed(list(names))}" for why, names in groupby(ordered, dropped.__getitem__)
    ]
    if (unlisted := len(lines) - _DROPPED_LINES) > 1:
        lines[_DROPPED_LINES - 1 : -1] = [f"  ... and {unlisted:,} more reasons in --html"]
    return lines


def _tree_lines(report: SelectionReport) -> list[str]:
    lines = [f"  {line}" for line in ((report.is_by_c45 and report.tree) or "").splitlines()]
    if len(lines) > _TREE_LINES:
        lines[_TREE_LINES:] = [f"  ... and {len(lines) - _TREE_LINES:,} more lines in --html"]
    return lines


def report_lines(report: SelectionReport, recent: Reselection | None) -> list[str]:
    drift = []
    if recent:
        drift = table((name, recent.drifted[name]) for name in recent.drifted_selected)
        drift.append(f"  {recent.outcome}")
    return [
        report.headline,
        *section("Warning", [f"  {warning}" for warning in report.warnings]),
        *section(report.scores_title, table(report.scores)),
        *section("Drift in the recent rows", drift),
        *section("Selected", _selected_lines(report)),
        *section("Dropped", _dropped_lines(report.dropped)),
        *section("Tree", _tree_lines(report)),
        *section("Set aside", table(report.set_aside.items())),
        *section("Notes", [f"  {note}" for note in report.notes]),
    ]


def _settings(options: Namespace) -> dict[str, Any]:
    same = ("model", "direction", "include", "max_features", "group", "time", "independent", "seed")
    return {name: getattr(options, name) for name in same} | {
        "scoring": options.metric,
        "exclude": options.ignore,
        "types": dict(options.type),
        "progress": sys.stderr.isatty(),
        "time_budget": options.seconds,
    }


def _write_kept(
    source: str,
    original: pd.DataFrame,
    report: SelectionReport,
    recent: Reselection | None,
    options: Namespace,
) -> None:
    if recent and recent.has_no_subset:
        raise InputError(f"{options.output} is not written: every column drifted.")
    kept = {*(recent or report).selected, report.target}
    names = [name for name in original if name in kept]
    reading = read_options(options, 0, 2 if options.recent else 1)
    copy_columns(source, names, options.output, **{"dates": "either"} | reading)
    print(f"Wrote {len(names)} columns to {options.output}", file=sys.stderr)


def run(options: Namespace) -> int:
    # --output reads the table a second time, for its cells as they are written.
    with rereadable(options.table) if options.output else nullcontext(options.table) as source:
        return _select(source, options)


def _select(source: str, options: Namespace) -> int:
    sources = [source, *filter(None, [options.recent])]
    check_outputs([options.html, options.output], sources)
    original, *newer = read_inputs(sources, options, dates_matter=options.time is not None)
    if options.output:
        check_writable(options.output, len(original))
    recent, settings = None, _settings(options)
    if newer:
        recent = select_without_drift(
            original, options.target, newer[0], alpha=options.alpha, **settings
        )
    report = recent.first if recent else select_features(original, options.target, **settings)
    recent = None if report.interrupted else recent

    show((recent or report).to_dict() if options.json else report_lines(report, recent))
    if (recent.last if recent else report).interrupted:
        raise KeyboardInterrupt  # no file is written from half a search
    if options.html:
        tables = (original, newer[0]) if recent else None
        write_text(options.html, select_page(report, options.table, recent, tables))
    if options.output:
        _write_kept(source, original, report, recent, options)
    compile_the_rest(selection=True, tree=report.is_by_c45)
    return 0
