"""One pass over a source that sorts its files into labels of each format, sidecar files, images and the rest."""

import io
import re
from collections import defaultdict
from collections.abc import Collection
from typing import IO

import msgspec

from anchorviz.errors import InputError
from anchorviz.labels import formats, limits, paths, table_kinds
from anchorviz.labels.collector import Collector
from anchorviz.labels.documents import Json, Unreadable, Xml, open_json, open_xml
from anchorviz.labels.formats import DETECTIONS, IMAGE_SIZES, UNKNOWN, coco, keras, mot, size_table
from anchorviz.labels.images import image_size
from anchorviz.labels.rows import TextFile
from anchorviz.labels.sidecars import Sidecars
from anchorviz.labels.sources import DAMAGE, Entry, Source, is_hidden
from anchorviz.labels.splits import in_image_sets
from anchorviz.labels.table_kinds import EMPTY, PROSE
from anchorviz.labels.text import decode
from anchorviz.types import Progress

LFS_POINTER = "Git LFS pointer, not the file itself"
ARCHIVE = "archive inside a folder"
NOT_LABELS = "not a label file"

_HEAD_BYTES = 1 << 20
_BLOCK_BYTES = 16 << 20
_SHORTEST_BOX_BYTES = 32  # in JSON or XML
_BOX_MARKS = {"json": b'"bbox"', "xml": b"<bndbox"}
_DOCUMENTATION = re.compile(
    r"read_?me\b(?!.*\d)|(licen[cs]e|notes|requirements|changelog|results)\.txt$", re.IGNORECASE
)
_RUN_FOLDER = re.compile(r"(^|/)runs/(detect|val|test|track|segment|pose|obb|predict)[^/]*/")


class Scan:
    """JSON and XML are read on the way. Text tables wait, since sidecar files and neighbours say how to read them."""

    def __init__(self, source: Source, wanted: str | None, exclude: Collection[str], progress: Progress) -> None:
        self.sidecars = Sidecars()
        self.documents: dict[str, Collector] = defaultdict(Collector)
        self.tables: dict[str, list[TextFile]] = defaultdict(list)
        self.skipped: list[tuple[str, str]] = []
        self.unreadable: list[tuple[str, int, str]] = []
        """File, line (0 for all of it) and reason."""
        self.scored_documents: list[str] = []
        self._wanted = wanted
        self._exclude = frozenset(exclude)
        self._progress = progress
        self._boxes = 0
        unpacked = 0
        for count, entry in enumerate(source, 1):
            limits.check_files(count)
            if count % 200 == 0:
                progress(entry.position, f"Reading file {count:,}")
            ending = paths.suffix(entry.name)
            if ending in paths.TEXT_SUFFIXES:
                unpacked += entry.size
                limits.check_unpacked(unpacked)
            try:
                self._take(entry, ending)
            except DAMAGE as error:
                raise InputError(f"{entry.name} cannot be read: it is truncated or damaged ({error}).") from error
            except Unreadable as error:
                self.unreadable.append((entry.name, 0, str(error)))
            except RecursionError:
                self.unreadable.append((entry.name, 0, "nested too deep to be labels"))
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                self.unreadable.append((entry.name, 0, f"not valid JSON: {error}"))
        self._classify_tables()

    def _take(self, entry: Entry, ending: str) -> None:
        name = entry.name
        if is_hidden(name):
            self.skipped.append((name, "system file"))
        elif self._exclude and not self._exclude.isdisjoint(name.split("/")):
            self.skipped.append((name, "excluded"))
        elif ending in paths.IMAGE_SUFFIXES:
            self._take_image(entry, ending)
        elif ending not in paths.TEXT_SUFFIXES:
            self.skipped.append((name, ARCHIVE if ending in paths.ARCHIVE_SUFFIXES else NOT_LABELS))
        else:
            with entry.open() as stream:
                head = stream.read(_HEAD_BYTES)
                if head.startswith(b"version https://git-lfs."):
                    raise Unreadable(LFS_POINTER)
                if head and not head.strip(b"\0"):
                    raise Unreadable("file holds only NUL bytes")
                if ending in paths.DOCUMENT_SUFFIXES or (ending == "labels" and decode(head).lstrip().startswith("{")):
                    self._take_document(entry, ending, head, stream)
                elif ending in paths.TABLE_SUFFIXES:
                    self._take_table(entry, head, stream)
                else:
                    self._take_sidecar(TextFile.of(name, head), ending)

    def _take_image(self, entry: Entry, ending: str) -> None:
        size = entry.image_size
        if size is None:
            with entry.open() as stream:
                size = image_size(stream)
        if size and min(size) > 0:
            self.sidecars.header_sizes.add(entry.name, (ending, *size))
        else:
            self.skipped.append((entry.name, "image whose size cannot be read"))

    def _take_sidecar(self, file: TextFile, ending: str) -> None:
        if self.sidecars.is_names_file(file.name):
            self.sidecars.add_names_file(file)
        elif file.name.lower().endswith("seqinfo.ini"):
            self.sidecars.add_sequence(file)
        elif ending == "ini" or not self.sidecars.add_yaml(file):
            self.skipped.append((file.name, NOT_LABELS))

    def _take_document(self, entry: Entry, ending: str, head: bytes, stream: IO[bytes]) -> None:
        if len(head) == _HEAD_BYTES and not decode(head).lstrip().startswith(("{", "[", "<")):
            raise Unreadable(f"not valid {ending.upper()}")
        may_pass_limit = entry.size > limits.MAX_BOXES * _SHORTEST_BOX_BYTES
        data = self._whole(entry, head, stream, _BOX_MARKS.get(ending) if may_pass_limit else None)
        document: Json | Xml = (open_xml if ending == "xml" else open_json)(entry.name, data)
        kind = formats.recognise_document(document)
        has_scores = formats.DOCUMENTS[kind].has_scores if kind in formats.DOCUMENTS else None
        if kind == DETECTIONS or (has_scores and self._wanted != kind and has_scores(document)):
            self.scored_documents.append(entry.name)
        elif kind is None:
            if names := coco.bare_categories(document):
                self.sidecars.names.add(entry.name, names)
            else:
                self.skipped.append((entry.name, NOT_LABELS))
        else:
            self.documents[kind].files.append(entry.name)
            if self._wanted in (None, kind):
                formats.DOCUMENTS[kind].read(document, self.documents[kind])

    def _take_table(self, entry: Entry, head: bytes, stream: IO[bytes]) -> None:
        name = entry.name
        if _DOCUMENTATION.match(name, name.rfind("/") + 1):
            self.skipped.append((name, NOT_LABELS))
            return
        file = TextFile.of(name, head)
        kind = table_kinds.recognise(file)
        if kind not in formats.TABLES and in_image_sets(name):
            kind = PROSE
        elif kind == "yolo" and "runs/" in name and _RUN_FOLDER.search(name):
            kind = DETECTIONS  # saved without confidences
        may_list = kind == PROSE and (in_image_sets(name) or paths.split_named(paths.stem(name)) or _lists_images(file))
        if len(head) == _HEAD_BYTES and (kind != PROSE or may_list):
            mark = None if may_list else b"\n"
            file = TextFile(name, TextFile.of(name, self._whole(entry, head, stream, mark)).data, file.separator)
            kind = table_kinds.recognise(file) if kind == EMPTY else kind
        if kind in (PROSE, EMPTY, UNKNOWN) and self.sidecars.is_names_file(name) and not _has_wide_rows(file):
            self.sidecars.add_names_file(file)
        elif may_list and keras.has_boxes(file):
            self.tables["keras"].append(file)
        elif may_list:
            self.sidecars.lists.append(file)
        elif kind == PROSE:
            self.skipped.append((name, NOT_LABELS))
        else:
            self.tables[kind].append(file)

    def _whole(self, entry: Entry, head: bytes, stream: IO[bytes], box_mark: bytes | None) -> bytes:
        """The rest of a file too, refused as soon as it is seen to hold too many boxes."""
        if len(head) < _HEAD_BYTES:
            return head
        whole, block = io.BytesIO(), head
        while block:
            if box_mark:
                self._boxes += block.count(box_mark)
                limits.check_boxes(self._boxes - 1)  # one line may be a header
            whole.write(block)
            self._progress(entry.position, f"Reading a large file: {whole.tell() >> 20:,} of {entry.size >> 20:,} MiB")
            block = stream.read(_BLOCK_BYTES)
        return whole.getvalue()

    def _classify_tables(self) -> None:
        for file in self.tables.pop(IMAGE_SIZES, []):
            others = self.documents or set(self.tables) - {EMPTY}
            if others or size_table.is_named_so(file.name):
                self.unreadable += size_table.read(file, self.sidecars)
            else:
                self.tables[UNKNOWN].append(file)  # its widths may as well be boxes'
        self.tables = table_kinds.apply_folder_formats(self.tables)
        self.skipped += [(file.name, "empty file") for file in self.tables.pop(EMPTY, [])]
        if leftovers := mot.leftovers(self.tables.get("mot", [])):
            self.skipped += leftovers.items()
            self.tables["mot"] = [file for file in self.tables["mot"] if file.name not in leftovers]


def _lists_images(file: TextFile) -> bool:
    return paths.suffix(next(file.first_rows()).text) in paths.IMAGE_SUFFIXES


def _has_wide_rows(file: TextFile) -> bool:
    return any(row.is_numeric and len(row.cells) > 3 for row in file.first_rows())
