"""Files, folders, archives and browser uploads as one stream of entries. Nothing is unpacked to disk."""

import io
import lzma
import os
import struct
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

import msgspec

from anchorviz.errors import InputError
from anchorviz.labels.files import limits
from anchorviz.labels.files.paths import (
    ARCHIVE_SUFFIXES,
    IMAGE_SUFFIXES,
    LABEL_SUFFIXES,
    is_archive,
    is_gzipped_labels,
    is_sidecar,
    suffix,
)
from anchorviz.types import Size

PACK_SUFFIX = "anchorviz-pack"
DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    NotImplementedError,
    OverflowError,
    struct.error,
)
"""What opening or reading an entry raises when its file or archive is damaged."""

_SMALL_BYTES = 1 << 20
_TAR_IMAGE_BYTES = 256 << 20


@dataclass(slots=True)
class Entry:
    """One file. It can be opened until the next entry is asked for."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]
    position: float
    """How far through the source this is, from 0 to 1."""
    image_size: Size | None = None
    """Set where the browser has measured the image and sent nothing else of it."""
    priority: int = 0
    """Above 0 for a sidecar uploaded apart from the labels; the later the higher. Such a YAML overrules the others."""


Source = Iterator[Entry]


def from_path(path: Path) -> Source:
    if os.path.isdir(path):
        yield from _from_folder(path)
    elif os.path.isfile(path):
        with path.open("rb") as stream:
            yield from _from_file(_printable(path.name), stream)
    else:
        raise InputError(f"There is no file or folder at {path}.")


def from_uploads(files: Sequence[tuple[str, bytes]]) -> Source:
    """Uploaded files by name. Each of several archives counts as a folder of its name."""
    if sum(len(data) for _, data in files) > limits.MAX_UPLOAD_BYTES:
        raise InputError("This upload is larger than 1 GiB, which is the limit. Give the folder, or the labels alone.")
    if len({name for name, _ in files}) < len(files):
        files = list(dict.fromkeys(files))  # the same file, given twice
    is_sidecars = [_is_sidecars(*file) for file in files]
    several = is_sidecars.count(False) > 1
    uses: Counter[str] = Counter()
    for i, (name, data) in enumerate(files):
        is_folder = several and suffix(name) in ARCHIVE_SUFFIXES and not is_gzipped_labels(name)
        uses[name] += 1
        folder = name if uses[name] == 1 else f"{name} ({uses[name]})"
        for entry in _from_file(name, io.BytesIO(data)):
            if is_folder:
                entry.name = f"{folder}/{entry.name}"
            elif is_sidecars[i]:
                entry.priority = i + 1
            entry.position = (i + entry.position) / len(files)
            yield entry


def _is_sidecars(name: str, data: bytes) -> bool:
    """Whether an upload is one sidecar file, or a pack of some. Adding those leaves the labels' paths as they were."""
    if suffix(name) != PACK_SUFFIX:
        return is_sidecar(name)
    return all(is_sidecar(entry.name) for entry in _from_pack(io.BytesIO(data)))


def _from_file(name: str, stream: IO[bytes]) -> Source:
    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    kind = suffix(name)
    if kind == PACK_SUFFIX:
        yield from _from_pack(stream)
    elif kind in ("7z", "rar"):
        raise InputError(f"{name} is a {kind} archive. Unpack it and give the folder, or use zip, tar or tar.gz.")
    elif kind in ARCHIVE_SUFFIXES and not is_gzipped_labels(name):
        try:
            for entry in _from_zip(name, stream, size) if kind == "zip" else _from_tar(stream, size):
                if is_archive(entry.name) and not is_hidden(entry.name):
                    raise InputError(
                        f"{name} holds another archive, {entry.name}. Nested archives are not read: unpack it first."
                    )
                yield entry
        except InputError:
            raise
        except (*DAMAGE, ValueError) as error:
            raise InputError(f"{name} is truncated, damaged or not a zip or tar archive ({error}).") from error
    else:
        yield Entry(name, size, lambda: stream, 0)


def is_hidden(name: str) -> bool:
    """Whether a file belongs to the operating system or a tool, such as `__MACOSX/` and `.git/`."""
    return name.startswith((".", "__MACOSX/")) or "/." in name or "/__MACOSX/" in name


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()


def _member_name(name: str) -> str:
    return "/".join(part for part in _printable(name).replace("\\", "/").split("/") if part not in ("", ".", ".."))


def _from_folder(root: Path) -> Source:
    names: list[str] = []
    for top, folders, files in os.walk(root, followlinks=True, onerror=_unreadable):
        here = Path(top).relative_to(root)
        # Datasets often link to their images, so links are followed, except back to a folder above.
        above = {(root / parent).resolve() for parent in (here, *here.parents)}
        folders[:] = [name for name in folders if name[0] != "." and Path(top, name).resolve() not in above]
        names += ((here / name).as_posix() for name in files)
        limits.check_files(len(names))
    sizes = {name: os.path.getsize(path) for name in sorted(names) if os.path.isfile(path := os.path.join(root, name))}
    limits.check_unpacked(sum(size for name, size in sizes.items() if suffix(name) in LABEL_SUFFIXES))
    for i, (name, size) in enumerate(sizes.items()):
        yield Entry(_printable(name), size, partial(_open, os.path.join(root, name)), i / len(sizes))


def _open(path: str) -> IO[bytes]:
    return open(path, "rb")


def _unreadable(error: OSError) -> None:
    raise InputError(f"The folder {error.filename} cannot be read: {error.strerror}.")


def _from_zip(name: str, stream: IO[bytes], size: int) -> Source:
    # zipfile builds an object for every member before it can be asked how many there are.
    stream.seek(max(0, size - 70_000))
    _, marker, record = stream.read().rpartition(b"PK\x06\x06")
    if marker and record[52:56] == b"PK\x06\x07":
        limits.check_files(int.from_bytes(record[28:36], "little"))
    with zipfile.ZipFile(stream) as archive:
        members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
        limits.check_files(len(members))
        limits.check_unpacked(sum(member.file_size for member in members))
        if any(member.flag_bits & 1 for member in members):
            raise InputError(f"{name} is encrypted. Unpack it and give the folder, or zip it without a password.")
        for i, member in enumerate(members):
            opener = partial(_open_member, archive, stream, member)
            yield Entry(_member_name(member.filename), member.file_size, opener, i / len(members))


def _open_member(archive: zipfile.ZipFile, stream: IO[bytes], member: zipfile.ZipInfo) -> IO[bytes]:
    """A set is thousands of tiny members, for which `ZipFile.open` costs more than the inflating does."""
    if member.header_offset < 0:
        raise zipfile.BadZipFile("wrong offset")
    if member.compress_type != zipfile.ZIP_DEFLATED or max(member.file_size, member.compress_size) > _SMALL_BYTES:
        try:
            return archive.open(member)
        except (ValueError, RuntimeError) as error:
            raise zipfile.BadZipFile(error) from error
    stream.seek(member.header_offset + 26)
    stream.seek(sum(struct.unpack("<HH", stream.read(4).ljust(4))), os.SEEK_CUR)
    data = zlib.decompressobj(-zlib.MAX_WBITS).decompress(stream.read(member.compress_size), member.file_size + 1)
    if zlib.crc32(data) != member.CRC:
        raise zipfile.BadZipFile("wrong checksum")
    return io.BytesIO(data)


def _from_tar(stream: IO[bytes], size: int) -> Source:
    with tarfile.open(fileobj=stream) as archive:
        unpacked = 0
        for count, member in enumerate(archive, 1):
            unpacked += member.size
            limits.check_files(count)
            limits.check_unpacked(unpacked)
            if member.isfile() or member.islnk():
                opener = partial(_open_tar_member, archive, member)
                yield Entry(_member_name(member.name), member.size, opener, stream.tell() / size)
        # tarfile takes a cut-off or damaged header for the end of the archive.
        rest = archive.fileobj
        if rest is None or rest.tell() != archive.offset + tarfile.BLOCKSIZE or any(rest.read(_SMALL_BYTES)):
            raise tarfile.ReadError("it ends early")


def _open_tar_member(archive: tarfile.TarFile, member: tarfile.TarInfo) -> IO[bytes]:
    try:
        stream = archive.extractfile(member) or io.BytesIO()
    except KeyError as error:
        raise tarfile.ReadError("a link points nowhere") from error
    # Image readers seek backwards, which would make gzip start again from the top of the archive.
    return io.BytesIO(stream.read(_TAR_IMAGE_BYTES)) if suffix(member.name) in IMAGE_SUFFIXES else stream


def _from_pack(stream: IO[bytes]) -> Source:
    """What the page's picker sends: a JSON line of [name, bytes, image size or null], then the files' bytes."""
    try:
        index = msgspec.json.decode(stream.readline(), type=list[tuple[str, int, Size | None]])
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError("The upload arrived damaged. Try again.") from error
    limits.check_files(len(index))
    for i, (name, size, image_size) in enumerate(index):
        yield Entry(_member_name(name), size, partial(io.BytesIO, stream.read(size)), i / len(index), image_size)
