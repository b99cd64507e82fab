"""Writing files so that nobody ever sees half of one."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_path(destination: str | Path) -> Iterator[Path]:
    """Yield a hidden path with the same suffixes, which replaces `destination` once written."""
    destination = Path(destination)
    destination.parent.mkdir(parents=True, exist_ok=True)
    partial = destination.with_name(f".partial-{uuid.uuid4().hex[:8]}-{destination.name}")
    try:
        yield partial
        partial.replace(destination)
    finally:
        partial.unlink(missing_ok=True)


def write_text(destination: str | Path, text: str) -> None:
    with atomic_path(destination) as path:
        path.write_text(text, encoding="utf-8")
