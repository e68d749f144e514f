"""JSON, JSON Lines and XML label files, opened just far enough to tell their format."""

import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder

import msgspec
from lxml import etree
from msgspec import Raw

from anchorviz.labels.files import limits, paths
from anchorviz.labels.files.text import is_utf8

# Python's own json module writes these, though JSON has no such values.
_NOT_FINITE = re.compile(rb"(?:NaN|-?Infinity)(?=\s*[,\]}])")
_TEXT_LINE = re.compile(rb"(\r\n?|\n)|[^\s][^\r\n]*")
_STARTS_A_LIST = re.compile(rb"\s*\[")
_FIRST_RECORDS = 20
_SAMPLE_BYTES = 1 << 20
_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w.:-]{1,40})["']""")
_SHAPE_TAG = re.compile(rb"[<:=](?:(?<==)|(?i:object))[^>]*+[^\n]*+")
"""An <object> or a tag with attributes, to the end of its line."""
_LINE = "line number"  # no XML attribute can have this name

# A list's first items. The others are passed over without taking memory.
_ListStart: Any = msgspec.defstruct(
    "ListStart", [(f"item{i}", Raw, Raw()) for i in range(_FIRST_RECORDS)], array_like=True
)


class _AnyObject(msgspec.Struct, gc=False):
    pass


class Unreadable(Exception):
    """A whole file cannot be read. The message is the reason."""


@dataclass(frozen=True)
class Json:
    """A JSON file's top level, with the parts still unparsed: polygons and embedded images never become objects."""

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
        """The keys that the first few records have between them."""
        return set(self.keys) or {key for record in self.first_records for key in keys_of(record)}


@dataclass(frozen=True)
class Xml:
    name: str
    root: Element
    """Tags are in lower case and without a namespace."""


def parse(file: str, part: Raw) -> Any:
    limits.check_json_values(file, part)
    return msgspec.json.decode(part)


def keys_of(part: Raw) -> dict[str, Raw]:
    """Nothing for what is no JSON object."""
    try:
        return msgspec.json.decode(part, type=dict[str, Raw])
    except (msgspec.DecodeError, UnicodeDecodeError):
        return {}


def open_json(name: str, data: bytes) -> Json:
    """`data` is UTF-8."""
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


def open_xml(name: str, data: bytes) -> Xml:
    """`data` is UTF-8, whatever it declares."""
    return _parse(name, data, "utf-8")


def open_declared_xml(name: str, data: bytes) -> Xml | None:
    """The file in the older encoding that it declares. None if it declares none, or one that it is not in."""
    declared = None if data.isascii() else _DECLARED_ENCODING.match(data)
    if declared is None or _was_saved_as_utf8(data, declared[1].decode()):
        return None
    try:
        return _parse(name, data, None)
    except Unreadable:
        return None


def _was_saved_as_utf8(data: bytes, declared: str) -> bool:
    """An editor that saves a file as UTF-8 leaves its old declaration, which would cut letters into pieces.

    A short GBK name can be valid UTF-8 by chance. It has as many letters either way, and its declaration holds.
    """
    if not is_utf8(data):
        return False
    try:
        return len(data.decode(declared)) > len(data.decode())
    except (LookupError, ValueError):
        return True


class _Builder:
    """Builds the standard library's elements. lxml's own take more memory, and count lines only up to 65,535."""

    def __init__(self) -> None:
        self.line = 1
        self._tree = TreeBuilder()
        self.data, self.end, self.close = self._tree.data, self._tree.end, self._tree.close

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = _plain_tag(tag)
        kept = {}
        if attributes or tag == "object":  # other elements are no shapes, and are much smaller without a line
            # With entities off, lxml leaves an ampersand in an attribute escaped.
            kept = {key: value.replace("&#38;", "&") for key, value in attributes.items()}
            kept[_LINE] = str(self.line)
        self._tree.start(tag, kept)

    # lxml inspects this method for each file, which would take a fifth of the time for a set of small files.
    start.__signature__ = inspect.signature(start)  # type: ignore[attr-defined]


def _parse(name: str, data: bytes, encoding: str | None) -> Xml:
    if b"<!ENTITY" in data:
        raise Unreadable("XML that declares entities is not read")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    start = len(data) - len(data.lstrip())  # XML allows no blank line above its declaration
    builder = _Builder()
    # huge_tree allows long values, such as masks. The limit on elements is checked as the file is read.
    parser = etree.XMLParser(
        target=builder, encoding=encoding, resolve_entities=False, load_dtd=False, no_network=True, huge_tree=True
    )
    try:
        counted = 0
        for shape in _SHAPE_TAG.finditer(data, start):  # fed one at a time, so that the builder knows each one's line
            builder.line += data.count(b"\n", counted, shape.start())
            parser.feed(data[start : shape.end()])
            counted, start = shape.span()
        parser.feed(data[start:])
        return Xml(name, parser.close())
    except etree.XMLSyntaxError as error:
        raise Unreadable(f"not valid XML: {error.msg}") from error


@lru_cache(256)
def _plain_tag(tag: str) -> str:
    return tag.rpartition("}")[2].lower()


def line_of(element: Element) -> int:
    return int(element.get(_LINE, 1))
