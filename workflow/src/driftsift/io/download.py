"""Fetching a file over HTTP, or a table from OpenML, with time-outs.

The `openml` client gives the server and the API key. The requests are made here, by OpenML's REST
API, because the client sets no time-out and refuses a file that is not UTF-8.
"""

import hashlib
import json
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import requests
from platformdirs import user_cache_path
from requests.adapters import HTTPAdapter, Retry
lazy from openml import config

from driftsift.errors import InputError
from driftsift.files import atomic_path, write_text

TIMEOUT = 60.0


class Description(NamedTuple):
    arff_url: str
    checksum: str  # of the ARFF file; the Parquet one has none
    parquet_url: str
    left_out: list[str]  # the row id, and the attributes that models should ignore


def _session() -> requests.Session:
    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=Retry(2, read=False, backoff_factor=0.5)))
    return session


def download_url(url: str, destination: Path, timeout: float) -> None:
    with _session() as session, session.get(url, stream=True, timeout=timeout) as response:
        response.raise_for_status()
        with destination.open("wb") as file:
            file.writelines(response.iter_content(1 << 20))


def _describe(dataset_id: int, server: str | None, timeout: float) -> Description:
    url = f"{(server or config.server).rstrip('/')}/data/{dataset_id}"
    # The key belongs to the configured server alone.
    key = {"api_key": config.apikey} if config.apikey and not server else {}
    try:
        with _session() as session:
            response = session.get(url, params=key, timeout=timeout)
        reply = ElementTree.fromstring(response.content)
    except requests.RequestException as error:
        # Its own message would show the key.
        raise OSError(f"{url} does not answer ({type(error).__name__})") from None
    except ElementTree.ParseError:
        reply = ElementTree.Element("none")

    def field(name: str) -> str:
        return reply.findtext(f"{{*}}{name}", "").strip()

    if not field("url") and not field("parquet_url"):
        status = f"a page (status {response.status_code}) that is no description of a table"
        raise OSError(
            f"{url} answers with {repr(field('message')) if field('message') else status}"
        )
    listed = (reply.iterfind(f"{{*}}{name}_attribute") for name in ("row_id", "ignore"))
    left_out = [entry.text.strip() for entries in listed for entry in entries if entry.text]
    return Description(field("url"), field("md5_checksum"), field("parquet_url"), left_out)


def _download_arff(description: Description, destination: Path, timeout: float) -> None:
    download_url(description.arff_url, destination, timeout)
    content = destination.read_bytes()
    found = hashlib.md5(content, usedforsecurity=False).hexdigest()
    if description.checksum and found != description.checksum:
        raise OSError(f"{description.arff_url} is truncated or altered: its checksum is wrong")
    try:
        content.decode()
    except UnicodeError:
        # OpenML serves its older uploads as they came, and names no encoding.
        destination.write_bytes(content.decode("latin-1").encode())


def download_openml(
    dataset_id: int, destination: Path, server: str | None, timeout: float
) -> list[str]:
    """Fetch the ARFF file if there is one, else the Parquet one. Returns the names to leave out."""
    description = _describe(dataset_id, server, timeout)
    try:
        _download_arff(description, destination, timeout)
    except requests.HTTPError, requests.exceptions.MissingSchema:
        if not description.parquet_url:
            raise
        download_url(description.parquet_url, destination, timeout)
    return description.left_out


def cached_openml(dataset_id: int, notes: list[str]) -> tuple[Path, list[str]]:
    """The table's file in the user's cache, downloaded once, and the names to leave out."""
    kept = user_cache_path("driftsift") / "openml" / f"{dataset_id}.arff"
    record = kept.with_suffix(".json")
    if kept.is_file() and record.is_file():
        return kept, json.loads(record.read_text(encoding="utf-8"))["left_out"]
    try:
        if kept.is_file():
            left_out = _describe(dataset_id, None, TIMEOUT).left_out
        else:
            with atomic_path(kept) as partial:
                left_out = download_openml(dataset_id, partial, None, TIMEOUT)
        write_text(record, json.dumps({"left_out": left_out}))
    except OSError as error:
        if kept.is_file():
            notes.append("Its description is out of reach, so any row id is still a column.")
            return kept, []
        raise InputError(
            f"Cannot download OpenML table {dataset_id}: {error}. "
            "Check the id and the network, or pass the path of a copy."
        ) from None
    return kept, left_out
