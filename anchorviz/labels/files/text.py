"""Decodes bytes to text. Unicode is read directly, and chardet detects legacy encodings."""

import codecs
import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial

import chardet

# Keep this list short: class names have few letters, so more candidates cause more wrong guesses than right ones.
_OLDER_ENCODINGS = ("gb18030", "cp932", "cp1251", "cp1252")
_UTF_16 = ("utf-16-le", "utf-16-be")
# In GBK and Shift-JIS, the second byte of a character may be any of @ to ~.
_NON_ASCII_WORD = re.compile(rb"(?<![A-Za-z])[A-Za-z]*+[\x80-\xff][@-~\x80-\xff]*")
_ENOUGH_WORDS = 10_000
_START_BYTES = 1000


def decode(data: bytes) -> str:
    """Decode a single text that is not part of a dataset, such as a model config."""
    utf8 = unicode_to_utf8(data)
    return data.decode(_detect(_distinct_words([data])), errors="replace") if utf8 is None else utf8.decode()


def unicode_to_utf8(data: bytes) -> bytes | None:
    """UTF-8 or UTF-16 text as UTF-8 without a byte order mark. None for text in an older encoding.

    Plain UTF-8 is not copied, so that a large file is in memory once.
    """
    if data.startswith(codecs.BOM_UTF8):
        return _to_utf8(data, "utf-8-sig")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return _to_utf8(data, "utf-16")
    if data.find(b"\0", 0, _START_BYTES) >= 0:
        found = chardet.detect(data[:_START_BYTES], include_encodings=_UTF_16, no_match_encoding=None)
        if found["encoding"]:
            return _to_utf8(data, found["encoding"])
    return data if is_utf8(data) else None


def is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeDecodeError:
        return False


class SetDecoder:
    """Decodes the files of one dataset together.

    One file has too few letters to detect a legacy encoding, so such files are queued until all have been seen. Later
    files are queued too, to keep the order.
    """

    def __init__(self) -> None:
        self._waiting: deque[tuple[str, bytes, bytes | None, Callable[[bytes], None]]] = deque()

    def add(self, name: str, data: bytes, take: Callable[[bytes], None]) -> None:
        """Add a file. `take` is called with its text as UTF-8, either now or through `finish`."""
        utf8 = unicode_to_utf8(data)
        if utf8 is None or self._waiting or (utf8 is data and _has_only_lone_letters(data)):
            self._waiting.append((name, data, utf8, take))
        else:
            take(utf8)

    def finish(self) -> Iterator[tuple[str, Callable[[], None]]]:
        """Each queued file's name, and a function that passes its text to `take`."""
        words = _distinct_words(data for _, data, utf8, _ in self._waiting if utf8 is None)
        encoding = _detect(words) if words else "utf-8"
        while self._waiting:
            name, data, utf8, take = self._waiting.popleft()
            if utf8 is None or (_has_only_lone_letters(data) and all(word in words for word in _words(data))):
                utf8 = _to_utf8(data, encoding)
            yield name, partial(take, utf8)


def _has_only_lone_letters(data: bytes) -> bool:
    """Whether every non-ASCII word has two bytes, so that a file in valid UTF-8 may really be GBK.

    The GBK bytes of 猫 are `è` in UTF-8. Such a file gets the legacy encoding if the dataset's legacy files
    contain the same words.
    """
    return not data.isascii() and all(len(word) == 2 for word in _words(data))


def _words(data: bytes) -> Iterator[bytes]:
    return (match[0] for match in _NON_ASCII_WORD.finditer(data))


def _distinct_words(texts: Iterable[bytes]) -> Collection[bytes]:
    """The distinct non-ASCII words. In the full text, markup, numbers and repeats would hide them from chardet."""
    words: dict[bytes, None] = {}
    for word in (word for text in texts for word in _words(text)):
        words[word] = None
        if len(words) == _ENOUGH_WORDS:
            break
    return words


def _detect(words: Iterable[bytes]) -> str:
    sample = b" " + b" ".join(words) + b" "
    return chardet.detect(sample, include_encodings=_OLDER_ENCODINGS)["encoding"] or "cp1252"


def _to_utf8(data: bytes, encoding: str) -> bytes:
    return data.decode(encoding, errors="replace").encode()
