"""`driftsift scan`: when each column began to drift."""

from argparse import Namespace
from functools import partial

import numpy as np

from driftsift.cli.arguments.drift import drift_options
from driftsift.cli.inputs import check_outputs, read_inputs
from driftsift.cli.rehearsal import compile_the_rest
from driftsift.cli.terminal import next_step, progress_bar, section, show, steps, table
from driftsift.drift.inputs import in_memory
from driftsift.drift.scan.report import ScanReport
from driftsift.drift.scan.scanner import scan
from driftsift.drift.verdicts import NOT_TESTABLE
from driftsift.errors import InputError
from driftsift.files import write_text
lazy from driftsift.pages.scan import scan_page

_STRIP = 60


def _strip(alarms: np.ndarray) -> str:
    parts = np.array_split(alarms, min(len(alarms), _STRIP))
    return "".join("#" if part.any() else "." for part in parts)


def report_lines(report: ScanReport) -> list[str]:
    summary = report.summary()
    found = table([summary.columns, *summary.to_numpy()]) if report.drifted else []
    strips = [(name, _strip(report.alarms.loc[name].to_numpy())) for name in report.drifted]
    aside = report.table["reason"][report.table["verdict"] == NOT_TESTABLE]
    return [
        report.headline,
        *section("Broken", [f"  {fault}" for fault in report.faults]),
        *section("Drifted", found),
        *section("From the first window to the last (# is drift)", table(strips)),
        *section("Inconclusive", table(report.table["reason"][report.inconclusive].items())),
        *section("Set aside", table(aside.items())),
        *section("Notes", [f"  {note}" for note in report.notes]),
    ]


def run(options: Namespace) -> int:
    reference = options.reference
    sources = [options.table, *([reference] if isinstance(reference, str) else [])]
    check_outputs([options.html], sources)
    with steps(3 if options.html else 2) as bar:
        stream, *other = read_inputs(sources, options, options.time is not None, any_size=True)
        if other:
            (reference,) = other
        next_step(bar, "Scanning")
        report = scan(
            stream,
            reference=reference,
            window=options.window,
            progress=partial(progress_bar, unit=" columns"),
            **drift_options(options),
        )
        if options.html:
            next_step(bar, "Drawing the page")
            before = in_memory(reference) if other else None
            page = scan_page(report, in_memory(stream), before, title=options.table)
            write_text(options.html, page)
    show(report.to_dict() if options.json else report_lines(report))
    compile_the_rest(selection=False)
    if not report.failed and len(report.inconclusive) == len(report.effects):
        # A gate that could see nothing must not pass.
        raise InputError("No column could be judged. Give more rows, or --independent if it holds.")
    return 1 if report.failed else 0
