"""JSON and XML label files, opened just far enough to tell their format."""

import re
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

import msgspec
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from anchorviz.labels.text import decode, to_utf8

# Python's own json module writes these, though JSON has no such values.
_NOT_FINITE = re.compile(r"(?:NaN|-?Infinity)(?=\s*[,\]}])")
_OUTLINE = msgspec.json.Decoder(dict[str, msgspec.Raw] | list[msgspec.Raw])
_LINE = "line number"  # no XML attribute can have this name

MALFORMED = (AttributeError, IndexError, KeyError, TypeError, ValueError)
"""What walking a JSON record raises when it is not laid out as its format says."""


class Unreadable(Exception):
    """A whole file cannot be read. The message is the reason."""


@dataclass(frozen=True)
class Json:
    """A JSON file's top level, with the parts still unparsed: polygons and embedded images never become objects."""

    name: str
    keys: dict[str, msgspec.Raw]
    items: list[msgspec.Raw]

    def get(self, key: str) -> Any:
        return msgspec.json.decode(self.keys[key]) if key in self.keys else None

    def records(self, key: str) -> list[msgspec.Raw]:
        try:
            return msgspec.json.decode(self.keys[key], type=list[msgspec.Raw])
        except (KeyError, msgspec.ValidationError):
            return []

    def item_keys(self) -> set[str]:
        """The keys of the first few objects in a top-level list."""
        first = [msgspec.json.decode(item) for item in self.items[:20]]
        return {key for item in first if isinstance(item, dict) for key in item}


@dataclass(frozen=True)
class Xml:
    name: str
    root: Element
    """Tags are in lower case and without a namespace."""


def open_json(name: str, data: bytes) -> Json:
    try:
        try:
            outline = _OUTLINE.decode(to_utf8(data))
        except msgspec.DecodeError:
            outline = _OUTLINE.decode(_NOT_FINITE.sub("null", decode(data)).encode())
    except msgspec.DecodeError as error:
        raise Unreadable(f"not valid JSON: {error}") from error
    return Json(name, outline, []) if isinstance(outline, dict) else Json(name, {}, outline)


def open_xml(name: str, data: bytes) -> Xml:
    text = decode(data)
    body = text.lstrip()
    lines_above = text.count("\n", 0, len(text) - len(body))

    def element(tag: str, attributes: dict[str, Any]) -> Element:
        attributes[_LINE] = lines_above + expat.CurrentLineNumber
        return Element(tag.rpartition("}")[2].lower(), attributes)

    parser: Any = DefusedXMLParser(target=TreeBuilder(element_factory=element))
    expat = parser.parser
    try:
        parser.feed(body)
        return Xml(name, parser.close())
    except DefusedXmlException as error:
        raise Unreadable("XML that declares entities is not read") from error
    except ParseError as error:
        raise Unreadable(f"not valid XML: {error}") from error


def line_of(element: Element) -> int:
    return int(element.attrib[_LINE])
