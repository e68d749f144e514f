"""Bytes to text."""

import chardet

# A label file has very few letters to judge by, so each further candidate garbles more names than it saves.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252", "cp1251")


def decode(data: bytes) -> str:
    return to_utf8(data).decode()


def to_utf8(data: bytes) -> bytes:
    """ASCII is UTF-8 already. It is not copied, so that a large file is in memory once."""
    if data.isascii():
        return data
    encoding = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data))["encoding"]
    return data.decode(encoding or "utf-8", errors="replace").encode()
