"""XML label files, parsed with entities and network access off."""

import inspect
import re
from dataclasses import dataclass
from functools import lru_cache
from xml.etree.ElementTree import Element, TreeBuilder

from lxml import etree

from anchorviz.labels.files.text import is_utf8
from anchorviz.labels.parsing.documents import Unreadable

_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w.:-]{1,40})["']""")
_SHAPE_TAG = re.compile(rb"[<:=](?:(?<==)|(?i:object))[^>]*+[^\n]*+")
"""An <object> or a tag with attributes, to the end of its line."""
_LINE = "line number"  # no XML attribute can have this name


@dataclass(frozen=True)
class Xml:
    name: str
    root: Element
    """Tags are in lower case and without a namespace."""


def open_xml(name: str, data: bytes) -> Xml:
    """Parse XML. `data` must be UTF-8; the encoding that it declares is ignored."""
    return _parse(name, data, "utf-8")


def open_declared_xml(name: str, data: bytes) -> Xml | None:
    """Parse XML in the legacy encoding that it declares. None if it declares none, or the declaration is wrong."""
    declared = None if data.isascii() else _DECLARED_ENCODING.match(data)
    if declared is None or _was_saved_as_utf8(data, declared[1].decode()):
        return None
    try:
        return _parse(name, data, None)
    except Unreadable:
        return None


def _was_saved_as_utf8(data: bytes, declared: str) -> bool:
    """Whether the file is really UTF-8. An editor that saves as UTF-8 leaves the old declaration in place.

    Decoding such a file as declared gives more characters. A short GBK name can be valid UTF-8 by chance, but it has
    the same number of characters either way, so its declaration is trusted.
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
        tree = TreeBuilder()
        self._start, self.data, self.end, self.close = tree.start, tree.data, tree.end, tree.close

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = _plain_tag(tag)
        if not attributes and tag != "object":  # not a shape, so save memory by not storing its line
            self._start(tag, {})
            return
        # With entities off, lxml leaves an ampersand in an attribute escaped.
        kept = {key: value.replace("&#38;", "&") for key, value in attributes.items()} if attributes else {}
        kept[_LINE] = str(self.line)
        self._start(tag, kept)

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
