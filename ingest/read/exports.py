"""A Slack export's files make sense only together. A reader opens no file, so this gathers what it needs."""

import functools
import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from ingest.discover.walk import Found
from ingest.read.formats.slack import Export, name_of
from ingest.runtime.ids import digest
from ingest.store.rows import Stamp

_DAY = re.compile(r"(.*/)?([^/]+/)\d{4}-\d\d-\d\d\.json")
_LISTS = ("users.json", "channels.json", "groups.json")
_MESSAGE = re.compile(rb'"ts": ?"\d{9,10}\.\d{6}"')
_ID = re.compile(rb'"([UWC][A-Z0-9]{2,})"|<[@#]([UWC][A-Z0-9]{2,})')
_THREAD = re.compile(rb'"thread_ts": ?"(\d{9,10}\.\d{6})"')


class Exports:
    """Only files that the ingest takes anyway are looked at."""

    def __init__(self, files: Iterable[Found]) -> None:
        self._files = {file.name: file for file in files if file.name.endswith(".json")}
        self._tops = {day[1] or "" for name in self._files if (day := _DAY.fullmatch(name))}
        self._items = functools.lru_cache(16)(self._read_items)
        self._names = functools.cache(self._read_names)

    def stamped(self, file: Found) -> Found:
        """So that a day is read again when the names change."""
        if (
            self._tops
            and (day := _DAY.fullmatch(file.name))
            and (users := self._files.get(f"{day[1] or ''}users.json"))
        ):
            stamp = Stamp.of(file.stamp)
            return file._replace(stamp=str(stamp._replace(settings=digest(stamp.settings, users.stamp, length=8))))
        return file

    def export_of(self, name: str, data: bytes) -> Export | None:
        day, (folder, slash, own) = _DAY.fullmatch(name), name.rpartition("/")
        top = day[1] or "" if day else folder + slash
        is_day = day and _MESSAGE.search(data) and self._items(name)
        is_list = own in _LISTS and top in self._tops and self._names(top) and self._items(name)
        if not (is_day or is_list):
            return None
        started = [found.decode() for found in set(_THREAD.findall(data))]
        openers = {ts: one for ts in started for one in self._around(folder, ts) if one.get("ts") == ts}
        ids = (b"".join(found).decode() for found in _ID.findall(data + json.dumps(openers).encode()))
        return Export({key: self._names(top)[key] for key in ids if key in self._names(top)}, openers)

    def _around(self, channel: str, ts: str) -> list[dict[str, Any]]:
        """A file's day is in the workspace's time zone."""
        days = (datetime.fromtimestamp(float(ts), UTC) + timedelta(days=step) for step in (-1, 0, 1))
        return [message for day in days for message in self._items(f"{channel}/{day:%Y-%m-%d}.json")]

    def _read_names(self, top: str) -> dict[str, str]:
        """Empty unless its ids are Slack's."""
        named = (item for name in _LISTS for item in self._items(top + name))
        return {item["id"]: name_of(item) for item in named if _ID.fullmatch(json.dumps(item.get("id")).encode())}

    def _read_items(self, name: str) -> list[dict[str, Any]]:
        """A file that is not a list of objects is left to the JSON reader, which names its fault."""
        try:
            items = json.loads(Path(self._files[name].path).read_bytes(), strict=False)
        except (KeyError, OSError, ValueError, RecursionError):
            return []
        return items if isinstance(items, list) and all(isinstance(item, dict) for item in items) else []
