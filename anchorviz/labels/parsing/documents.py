"""JSON and JSON Lines label files, parsed only as far as is needed to tell their format."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

import msgspec
from msgspec import Raw

from anchorviz.labels.files import limits, paths

# Python's own json module writes these, though JSON has no such values.
_NOT_FINITE = re.compile(rb"(?:NaN|-?Infinity)(?=\s*[,\]}])")
_TEXT_LINE = re.compile(rb"(\r\n?|\n)|[^\s][^\r\n]*")
_STARTS_A_LIST = re.compile(rb"\s*\[")
_FIRST_RECORDS = 20
_SAMPLE_BYTES = 1 << 20

# The first items of a list. The others are skipped without using memory.
_ListStart: Any = msgspec.defstruct(
    "ListStart", [(f"item{i}", Raw, Raw()) for i in range(_FIRST_RECORDS)], array_like=True
)


class _AnyObject(msgspec.Struct, gc=False):
    pass


class Unreadable(Exception):
    """A whole file cannot be read. The message is the reason."""


@dataclass(frozen=True)
class Json:
    """A JSON file's top level. Its values stay unparsed, so polygons and embedded images use no extra memory."""

    name: str
    data: bytes
    keys: dict[str, Raw] = field(default_factory=dict)
    """Empty unless the file is one object."""
    list_start: list[Raw] | None = None
    """None unless the file is one list."""

    def get(self, key: str) -> Any:
        return parse(self.name, self.keys[key]) if key in self.keys else None

    def list_at(self, key: str) -> list[Raw]:
        return _split_list(self.name, self.keys[key]) if key in self.keys else []

    def has_fractions(self, key: str) -> bool:
        """Whether an early value of this key, at any depth, lies between 0 and 1, as a detector's score does."""
        return re.search(rb'"%b"\s*:\s*0\.0*+[1-9]' % key.encode(), self.data[:_SAMPLE_BYTES]) is not None

    def records(self) -> Iterator[tuple[int, Raw]]:
        """A list's items by position, the lines of JSON Lines by number, or the file's one object."""
        if self.list_start is not None:
            return enumerate(_split_list(self.name, Raw(self.data)), 1)
        return iter([(1, Raw(self.data))]) if self.keys else _lines(self.data)

    @cached_property
    def first_records(self) -> list[Raw]:
        if self.list_start is not None:
            return self.list_start
        return [record for _, record in islice(self.records(), _FIRST_RECORDS)]

    @cached_property
    def record_keys(self) -> set[str]:
        """All keys that occur in the first few records."""
        return set(self.keys) or {key for record in self.first_records for key in keys_of(record)}


def parse(file: str, part: Raw) -> Any:
    limits.check_json_values(file, part)
    return msgspec.json.decode(part)


def keys_of(part: Raw) -> dict[str, Raw]:
    """The keys and raw values of a JSON object. Empty if `part` is not an object."""
    try:
        return msgspec.json.decode(part, type=dict[str, Raw])
    except (msgspec.DecodeError, UnicodeDecodeError):
        return {}


def open_json(name: str, data: bytes) -> Json:
    """Open a JSON or JSON Lines file. `data` must be UTF-8."""
    if paths.suffix(name) not in paths.JSON_LINES_SUFFIXES:
        with suppress(msgspec.DecodeError):
            return _open_one_value(name, data)
    data = _NOT_FINITE.sub(b"null", data)
    if paths.suffix(name) in paths.JSON_LINES_SUFFIXES and Json(name, data).record_keys:
        return Json(name, data)
    try:
        return _open_one_value(name, data)
    except msgspec.DecodeError as error:
        if "trailing characters" in str(error) and all(keys_of(line) for _, line in islice(_lines(data), 2)):
            return Json(name, data)
        raise Unreadable(f"not valid JSON: {error}") from error


def _open_one_value(name: str, data: bytes) -> Json:
    if _STARTS_A_LIST.match(data):
        items = msgspec.structs.astuple(msgspec.json.decode(data, type=_ListStart))
        return Json(name, data, list_start=[item for item in items if len(item)])
    return Json(name, data, msgspec.json.decode(data, type=dict[str, Raw]))


def _split_list(file: str, part: Raw) -> list[Raw]:
    if not _STARTS_A_LIST.match(memoryview(part)):
        return []
    if len(part) > limits.MAX_JSON_VALUES:
        try:
            msgspec.json.decode(part, type=list[_AnyObject])
        except msgspec.ValidationError:
            limits.check_json_values(file, part)  # objects were counted as the file was read, other items were not
    return msgspec.json.decode(part, type=list[Raw])


def _lines(data: bytes) -> Iterator[tuple[int, Raw]]:
    line = 1
    for match in _TEXT_LINE.finditer(data):
        if match[1]:
            line += 1
        else:
            yield line, Raw(match[0])
