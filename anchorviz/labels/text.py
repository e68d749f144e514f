"""Bytes to text."""

import codecs
import re
import string
from itertools import islice

import chardet
from chardet.registry import lookup_encoding

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252")
_XML_DECLARATION = re.compile(rb"""\s*<\?xml [^>]{0,80}encoding=["']([\w-]+)[^>]*>""")
_FROM_FIRST_ACCENT = re.compile(rb"[\x80-\xff][@-\xff]*")
_LETTERS = string.ascii_letters.encode()
_SAMPLE_WORDS, _WORD_START_BYTES = 1000, 16


def decode(data: bytes) -> str:
    """UTF-8, UTF-16, GBK, cp1252, or what an XML declaration names."""
    if data.isascii():
        return data.decode()
    declaration = _XML_DECLARATION.match(data)
    declared = lookup_encoding(declaration[1].decode()) if declaration else None
    sample = (declaration[0] if declaration else b"") + _words(data)
    found = chardet.detect(sample, include_encodings=(*_ENCODINGS, declared or "utf-8"))
    return data.decode(found["encoding"] or "utf-8", errors="replace")


def to_utf8(data: bytes) -> bytes:
    """ASCII is not copied, so that a large file is in memory once."""
    return data if data.isascii() else decode(data).encode()


def _words(data: bytes) -> bytes:
    """The distinct words that are not ASCII. Among a label file's tags and numbers, they would count for too little."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data  # its words do not end where its bytes turn ASCII
    words = []
    for match in islice(_FROM_FIRST_ACCENT.finditer(data), _SAMPLE_WORDS):
        before = data[max(0, match.start() - _WORD_START_BYTES) : match.start()]
        words.append(before[len(before.rstrip(_LETTERS)) :] + match[0])
    return b" ".join(dict.fromkeys(words))
