"""Edits in place, which keep every other byte of a file."""

import codecs
import re
from collections.abc import Iterable

from anchorviz.errors import InputError

Edit = tuple[int, int, str]
"""Replace the bytes from start to stop with the text."""


def as_characters(data: bytes) -> str:
    """One character for each byte, so that positions in the text are positions in the file, whatever its encoding."""
    if b"\0" in data:
        raise InputError("This config is saved as UTF-16, which its trainer cannot read either. Save it as UTF-8.")
    if data.startswith(codecs.BOM_UTF8):
        data = data.replace(codecs.BOM_UTF8, b"\n\n\n", 1)
    return re.sub(rb"[\x7f-\xff]", b"_", data).decode()


def apply_edits(data: bytes, edits: Iterable[Edit]) -> bytes:
    for start, stop, text in sorted(edits, reverse=True):
        data = data[:start] + text.encode() + data[stop:]
    return data


def patch_error(cause: str) -> InputError:
    return InputError(f"{cause}, so this config cannot be patched safely. Paste the anchors in by hand.")
