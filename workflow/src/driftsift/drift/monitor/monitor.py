"""Judge each new batch of a table against the recent ones."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from driftsift.columns.summary import Summary
from driftsift.drift.arguments import as_names
from driftsift.drift.compare.report import DriftReport
from driftsift.drift.monitor.deliveries import Delivery, list_deliveries
from driftsift.drift.monitor.history import History, verdict_of
from driftsift.drift.monitor.options import MonitorOptions
from driftsift.drift.monitor.reading import read_batch, with_lenient
from driftsift.drift.monitor.reference import choose_reference, joined
from driftsift.drift.monitor.run import Run
from driftsift.drift.monitor.splitting import Splitter
from driftsift.drift.monitor.store import Store, opened
from driftsift.drift.size import MinEffect
from driftsift.errors import InputError
from driftsift.io.streaming import stream_frames


class Monitor:
    """A history of batches in the folder `store`, which is made when it is first needed.

    The store remembers each option but `model`, so one that is left out stays as it was.

    Args:
        history: How many sound batches make the reference. It is 28 unless given.
        alpha, seed, ignore, types, min_effect, target, model: As in `compare`.
        time, every: The column by which one table is cut into batches, and their length: "hour",
            "day", "week" or "month". Both are found unless given.
    """

    def __init__(
        self,
        store: str | Path,
        *,
        history: int | None = None,
        alpha: float | None = None,
        seed: int | None = None,
        ignore: Iterable[Hashable] | None = None,
        types: Mapping[Any, str] | None = None,
        min_effect: MinEffect = None,
        target: Hashable | None = None,
        model: Any = None,
        time: Hashable | None = None,
        every: str | None = None,
    ) -> None:
        self.store, self.model = Path(store).expanduser(), model
        given: dict[str, Any] = {"history": history, "alpha": alpha, "seed": seed, "every": every}
        given |= {
            key: str(name) for key, name in (("target", target), ("time", time)) if name is not None
        }
        if ignore is not None:
            given["ignore"] = list(map(str, as_names(ignore)))
        if types is not None:
            given["types"] = {str(name): kind for name, kind in types.items()}
        if min_effect is not None:
            sizes = min_effect if isinstance(min_effect, Mapping) else {None: min_effect}
            given["min_effect"] = [
                [None if n is None else str(n), size] for n, size in sizes.items()
            ]
        self._given = {key: value for key, value in given.items() if value is not None}
        MonitorOptions(**self._given)

    def check(self, batch: Any, name: str | None = None, **read_options: Any) -> DriftReport:
        """Judge one batch, a frame or a path, and add it to the store.

        A date in `name` puts it in order, and a name that is in the store replaces that batch.
        """
        with self._running() as run:
            name = f"batch-{len(run.store.records) + 1}" if name is None else _as_name(name)
            report = run.add(name, read_batch(batch, run.options, read_options), "")
            record, records = run.store.records[name], run.store.ordered()
            verdict = verdict_of(run.store, record, records[: records.index(record)])
            return replace(report, faults=verdict.faults, notes=report.notes + run.remarks())

    def update(
        self,
        source: str | Path,
        *,
        name: str | None = None,
        accept: Iterable[str | None] = (),
        summaries: Mapping[str, Callable[[], Summary]] | None = None,
        progress: Callable[[Iterable[Any]], Iterable[Any]] = iter,
        **read_options: Any,
    ) -> History:
        """Judge every batch of `source` that is new or has changed.

        Args:
            source: A folder or glob of batches, a partitioned dataset, or one table with a time.
            name: Makes the whole source one batch.
            accept: As in `accept`, for batches that are stored or come in this run.
            summaries: Loaders for batches that were summarised elsewhere, by their signature.
        """
        with self._running(accept) as run:
            deliveries = _list(source, run, name, read_options)
            for delivery in progress(deliveries):
                if delivery.name is None:
                    _add_periods(run, delivery, read_options, progress)
                elif not run.has(delivery.name, signature := delivery.signature):
                    try:
                        load = (summaries or {}).get(signature)
                        summary = (
                            load()
                            if load
                            else read_batch(delivery.files, run.options, read_options)
                        )
                    except InputError as error:
                        if delivery is deliveries[-1]:
                            raise
                        run.notes.append(f"{delivery.name} was not judged: {error}")
                    else:
                        run.add(
                            delivery.name,
                            summary.without(delivery.keys),
                            signature,
                            only_if_changed=True,
                        )
            return run.finish()

    def deliveries(
        self, source: str | Path, **read_options: Any
    ) -> tuple[list[Delivery], list[Delivery]]:
        """The batches of `source` that are stored, and those that `update` would read."""
        store = Store(self.store)
        run = Run(store, self._options(store), None, [])
        stored: list[Delivery] = []
        new: list[Delivery] = []
        for one in _list(source, run, None, read_options):
            (stored if one.name and run.has(one.name, one.signature) else new).append(one)
        return stored, new

    def accept(self, *names: str | None) -> History:
        """Take the changes in these batches, by default the newest, as the new normal."""
        with self._running(names or [None]) as run:
            return run.finish()

    def stored_rows(self, names: Iterable[str]) -> dict[str, tuple[pd.DataFrame, pd.DataFrame]]:
        """The sampled rows of each batch's reference and its own, if they are still stored."""
        found = {}
        with opened(self.store) as store:
            for record in filter(None, map(store.records.get, names)):
                reference = choose_reference(store, record, self._options(store).history)
                if reference and (rows := store.rows(record)) is not None:
                    found[record.name] = joined(store, reference)[0].sample, rows
        return found

    def history(self) -> History:
        """The stored verdicts."""
        if not (self.store / "batches").is_dir():
            return History([], [], [], [])
        with self._running() as run:
            return run.finish()

    def _options(self, store: Store) -> MonitorOptions:
        return MonitorOptions(**store.settings["options"] | self._given)

    @contextmanager
    def _running(self, accept: Iterable[str | None] = ()) -> Iterator[Run]:
        with opened(self.store) as store:
            run = Run(store, self._options(store), self.model, list(accept))
            run.begin()
            yield run


def _list(
    source: str | Path, run: Run, name: str | None, read_options: Mapping[str, Any]
) -> list[Delivery]:
    split = bool(run.options.time or run.options.every)
    found, notes = list_deliveries(source, run.store.folder, name, split, read_options.get("dates"))
    run.notes += notes
    return found


def _add_periods(
    run: Run,
    table: Delivery,
    read_options: Mapping[str, Any],
    progress: Callable[[Iterable[Any]], Iterable[Any]],
) -> None:
    options = run.options
    splitter = Splitter(
        lambda: stream_frames(table.files, **with_lenient(options, read_options)),
        options.time,
        options.every,
        options.seed,
    )
    run.options = replace(options, time=splitter.time, every=splitter.every)
    run.notes.append(f"Each {splitter.every} is a batch, as dated by {splitter.time}.")
    if splitter.undated:
        run.notes.append(f"{splitter.undated:,} rows have no time, and go with the row before.")
    if unfinished := splitter.open_periods():
        run.notes.append(
            f"The rows from {unfinished[0]} on wait until their {splitter.every} ends."
        )
    signatures = splitter.signatures()
    wanted = [n for n, mark in signatures.items() if n not in unfinished and not run.has(n, mark)]
    for name, summary in progress(splitter.summaries(wanted)):
        run.add(name, summary, signatures[name], only_if_changed=True)


def _as_name(name: Any) -> str:
    """A date or a timestamp gives the name that its file would."""
    return name.isoformat().removesuffix("T00:00:00") if hasattr(name, "isoformat") else str(name)
