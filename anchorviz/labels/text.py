"""Bytes to text."""

import math

from charset_normalizer import from_bytes

# A label file has very few letters to judge by, so each further candidate garbles more names than it saves.
# Latin-1 takes any bytes, so there is always a result.
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252", "cp1251", "latin_1"]


def decode(data: bytes) -> str:
    return to_utf8(data).decode()


def to_utf8(data: bytes) -> bytes:
    """ASCII is UTF-8 already. It is not copied, so that a large file is in memory once."""
    return (
        data if data.isascii() else str(from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf).best()).encode()
    )
