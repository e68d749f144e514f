"""Bytes to text."""

from bs4 import UnicodeDammit

# GB2312, the common part of GBK, can go before cp1252: unlike GBK, it does not read an accent and a letter as one sign.
_ENCODINGS = ("utf-8", "gb2312", "cp1252", "gb18030")


def decode(data: bytes) -> str:
    # Given no bytes, as for an image without objects, the library logs a warning.
    return (data and UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup) or ""
