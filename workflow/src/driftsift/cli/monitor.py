"""`driftsift monitor`: judge each new batch against the recent ones."""

from argparse import Namespace

from driftsift.cli.inputs import check_outputs, read_options
from driftsift.cli.rehearsal import compile_the_rest
from driftsift.cli.terminal import progress_bar, section, show, table
from driftsift.drift.monitor.history import FAILED, History
from driftsift.drift.monitor.monitor import Monitor
from driftsift.errors import InputError
from driftsift.files import write_text
lazy from driftsift.pages.monitor import monitor_page

_EARLIER = 15


def history_lines(history: History) -> list[str]:
    newest, count = history.newest, len(history.judged)
    drifted = []
    for alarm in newest.alarms:
        if alarm.column is not None:
            cost = "" if alarm.impact is None else f" (impact {alarm.impact:.3f})"
            drifted += [(alarm.column, alarm.reason + cost)] + [("", alarm.where)] * bool(
                alarm.where
            )
    earlier = [b for b in history.batches[:-1] if b.alarms and b.name in history.judged]
    listed = table((batch.name, batch.status, batch.outline) for batch in earlier[-_EARLIER:])
    if len(earlier) > _EARLIER:
        listed.insert(0, f"  ... {len(earlier) - _EARLIER} more are in --json and --html")
    notes = [*newest.record.notes, *history.notes]
    if len(streak := history.streak) > 1:
        notes.append(
            f"The last {len(streak)} batches failed alike. If the change is real, run again with"
            f" --accept {streak[0].name}"
        )
    failures = sum(batch.status == FAILED for batch in history.batches)
    return [
        history.headline,
        *section("Broken", [f"  {fault}" for fault in newest.faults]),
        *section("Drifted", table(drifted)),
        *section("Earlier alarms in this run", listed),
        *section("Notes", [f"  {note}" for note in notes]),
        "",
        f"{count or 'No'} new batch{'es' * (count > 1)} judged. The store has"
        f" {len(history.batches):,}, of which {failures:,} failed.",
    ]


def run(options: Namespace) -> int:
    check_outputs([options.html], [options.source] * bool(options.source))
    same = ("history", "alpha", "seed", "target", "time", "every")
    monitor = Monitor(
        options.store,
        ignore=options.ignore or None,
        types=dict(options.type) or None,
        min_effect=dict(options.min_effect) or None,
        **{name: getattr(options, name) for name in same},
    )
    if options.source:
        history = monitor.update(
            options.source,
            name=options.name,
            accept=options.accept,
            progress=lambda batches: progress_bar(batches, unit="batch"),
            **read_options(options, 0, 1),
        )
    else:
        history = monitor.accept(*options.accept) if options.accept else monitor.history()
    if not history.batches:
        raise InputError(" ".join([f"{options.store} holds no batch yet.", *history.notes]))
    if options.html:
        write_text(
            options.html, monitor_page(monitor, history, str(options.source or options.store))
        )
    show(history.to_dict() if options.json else history_lines(history))
    compile_the_rest(selection=False)
    return 1 if history.failed else 0
