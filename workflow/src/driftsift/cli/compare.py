"""`driftsift compare`: which columns drifted."""

from argparse import Namespace
from math import isnan

from driftsift.cli.arguments.drift import drift_options
from driftsift.cli.inputs import check_outputs, read_inputs
from driftsift.cli.rehearsal import compile_the_rest
from driftsift.cli.terminal import next_step, section, show, steps, table
from driftsift.drift.compare.detector import compare
from driftsift.drift.compare.report import DriftReport
from driftsift.drift.inputs import in_memory
from driftsift.drift.verdicts import DRIFTED, NEGLIGIBLE, NO_EVIDENCE, NOT_TESTABLE
from driftsift.errors import InputError
from driftsift.files import write_text
lazy from driftsift.pages.compare import compare_page


def report_lines(report: DriftReport) -> list[str]:
    ranked = report.findings()

    def measured(verdict: str) -> list[str]:
        found = [(name, row) for name, row in ranked if row.verdict == verdict]
        rows = [("column", "impact", "effect", "p-value", "reason")]
        for name, row in found:
            impact = "" if isnan(row.impact) else f"{row.impact:.3f}"
            rows.append((str(name), impact, f"{row.effect:.2f}", report.chance(row), row.reason))
            rows += [("", "", "", "", row.where)] * bool(row.where)
        costed = any(not isnan(row.impact) for _, row in found)
        return table(row if costed else (row[0], *row[2:]) for row in rows) if found else []

    aside = [(name, row.reason) for name, row in ranked if row.verdict == NOT_TESTABLE]
    novel = [
        (n, row.reason) for n, row in ranked if row.verdict == NO_EVIDENCE and row.new_categories
    ]
    return [
        report.headline,
        *section("Broken", [f"  {fault}" for fault in report.faults]),
        *section("Drifted", measured(DRIFTED)),
        *section("Diagnosis", [f"  {one} and {other} look swapped" for one, other in report.swaps]),
        *section("Detectable, but too small to matter", measured(NEGLIGIBLE)),
        *section("New categories, but no drift", table(novel)),
        *section("Added", table((name,) for name in report.added)),
        *section("Set aside", table(aside)),
        *section("Notes", [f"  {note}" for note in report.remarks]),
    ]


def run(options: Namespace) -> int:
    sources = [options.reference, options.new]
    check_outputs([options.html], sources)
    with steps(3 if options.html else 2) as bar:
        reference, new = read_inputs(sources, options, options.time is not None, any_size=True)
        next_step(bar, "Comparing")
        report = compare(
            reference, new, method=options.method, target=options.target, **drift_options(options)
        )
        if not report.failed and all(
            row.verdict == NOT_TESTABLE for row in report.columns.values()
        ):
            # A gate that tested nothing must not pass.
            reasons = [f"{name!r}: {row.reason}" for name, row in report.columns.items()]
            raise InputError(f"No column can be tested ({'; '.join(reasons[:5])}).")
        if options.html:
            next_step(bar, "Drawing the page")
            title = f"{options.new} against {options.reference}"
            page = compare_page(report, in_memory(reference), in_memory(new), title=title)
            write_text(options.html, page)
    show(report.to_dict() if options.json else report_lines(report))
    compile_the_rest(selection=False)
    return 1 if report.failed else 0
