"""One pass over a source that sorts its files into labels of each format, side files, images and the rest."""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import IO

import msgspec

from anchorviz.errors import InputError
from anchorviz.labels import formats, limits, paths
from anchorviz.labels.collector import Collector
from anchorviz.labels.documents import Json, Unreadable, Xml, open_json, open_xml
from anchorviz.labels.formats import DETECTIONS, IMAGE_SIZES, UNKNOWN, coco, keras, mot, size_table, yolo
from anchorviz.labels.images import image_size
from anchorviz.labels.rows import Row, TextFile
from anchorviz.labels.side import Side
from anchorviz.labels.sources import DAMAGE, Entry, Source, is_hidden
from anchorviz.labels.splits import in_image_sets
from anchorviz.labels.text import decode
from anchorviz.types import Progress

LFS_POINTER = "Git LFS pointer, not the file itself"
ARCHIVE = "archive inside a folder"
NOT_LABELS = "not a label file"

_HEAD_BYTES = 1 << 20
_BLOCK_BYTES = 16 << 20
_SHORTEST_BOX_BYTES = 32  # in JSON or XML
_BOX_MARKS = {"json": b'"bbox"', "xml": b"<bndbox"}
_PROSE_FILE = re.compile(r"read_?me\b(?!.*\d)|(licen[cs]e|notes|requirements|changelog|results)\.txt$", re.IGNORECASE)
_RUN_FOLDER = re.compile(r"(^|/)runs/(detect|val|test|track|segment|pose|obb|predict)[^/]*/")
_TITLE_ROWS = 3
_EMPTY, _PROSE = "empty", "prose"


class Scan:
    """JSON and XML are read on the way. Text tables wait, since side files and neighbours say how to read them."""

    def __init__(self, source: Source, wanted: str | None, exclude: Collection[str], progress: Progress) -> None:
        self.side = Side()
        self.documents: dict[str, Collector] = defaultdict(Collector)
        self.tables: dict[str, list[TextFile]] = defaultdict(list)
        self.skipped: list[tuple[str, str]] = []
        self.unreadable: list[tuple[str, int, str]] = []
        """File, line (0 for all of it) and reason."""
        self.scored_documents: list[str] = []
        self._wanted = wanted
        self._exclude = frozenset(exclude)
        self._boxes = 0
        unpacked = 0
        for count, entry in enumerate(source, 1):
            limits.check_files(count)
            if count % 200 == 0 or entry.size > _HEAD_BYTES:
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
        self._settle_tables()
        if leftovers := mot.leftovers(self.tables.get("mot", [])):
            self.skipped += leftovers.items()
            self.tables["mot"] = [file for file in self.tables["mot"] if file.name not in leftovers]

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
                if ending in _BOX_MARKS:
                    self._take_document(entry, ending, head, stream)
                elif ending in paths.TABLE_SUFFIXES:
                    self._take_table(name, head, stream)
                else:
                    self._take_side(TextFile.of(name, head), ending)

    def _take_image(self, entry: Entry, ending: str) -> None:
        size = entry.image_size
        if size is None:
            with entry.open() as stream:
                size = image_size(stream)
        if size and min(size) > 0:
            self.side.header_sizes.add(entry.name, (ending, *size))
        else:
            self.skipped.append((entry.name, "image whose size cannot be read"))

    def _take_side(self, file: TextFile, ending: str) -> None:
        if self.side.is_names_file(file.name):
            self.side.add_names_file(file)
        elif file.name.lower().endswith("seqinfo.ini"):
            self.side.add_sequence(file)
        elif ending == "ini" or not self.side.add_yaml(file):
            self.skipped.append((file.name, NOT_LABELS))

    def _take_document(self, entry: Entry, ending: str, head: bytes, stream: IO[bytes]) -> None:
        if len(head) == _HEAD_BYTES and not decode(head).lstrip().startswith(("{", "[", "<")):
            raise Unreadable(f"not valid {ending.upper()}")
        may_pass_limit = entry.size > limits.MAX_BOXES * _SHORTEST_BOX_BYTES
        data = self._whole(head, stream, _BOX_MARKS[ending] if may_pass_limit else None)
        document: Json | Xml = (open_xml if ending == "xml" else open_json)(entry.name, data)
        kind = formats.recognise_document(document)
        if kind == "coco" and self._wanted != "coco" and coco.has_scores(document):
            kind = DETECTIONS
        if kind == DETECTIONS:
            self.scored_documents.append(entry.name)
        elif kind is None:
            if names := coco.bare_categories(document):
                self.side.names.add(entry.name, names)
            else:
                self.skipped.append((entry.name, NOT_LABELS))
        else:
            self.documents[kind].files.append(entry.name)
            if self._wanted in (None, kind):
                formats.DOCUMENTS[kind].read(document, self.documents[kind])

    def _take_table(self, name: str, head: bytes, stream: IO[bytes]) -> None:
        if _PROSE_FILE.match(name, name.rfind("/") + 1):
            self.skipped.append((name, NOT_LABELS))
            return
        file = TextFile.of(name, head)
        kind = _recognise(file)
        if kind not in formats.TABLES and in_image_sets(name):
            kind = _PROSE
        elif kind == "yolo" and "runs/" in name and _RUN_FOLDER.search(name):
            kind = DETECTIONS  # saved without confidences
        may_list = kind == _PROSE and (
            in_image_sets(name) or paths.split_named(paths.stem(name)) or _lists_images(file)
        )
        if len(head) == _HEAD_BYTES and (kind != _PROSE or may_list):
            mark = None if may_list else b"\n"
            file = TextFile(name, TextFile.of(name, self._whole(head, stream, mark)).data, file.separator)
            kind = _recognise(file) if kind == _EMPTY else kind
        if kind in (_PROSE, _EMPTY, UNKNOWN) and self.side.is_names_file(name) and not _has_wide_rows(file):
            self.side.add_names_file(file)
        elif may_list and keras.has_boxes(file):
            self.tables["keras"].append(file)
        elif may_list:
            self.side.lists.append(file)
        elif kind == _PROSE:
            self.skipped.append((name, NOT_LABELS))
        else:
            self.tables[kind].append(file)

    def _whole(self, head: bytes, stream: IO[bytes], box_mark: bytes | None) -> bytes:
        """The rest of a file too, refused as soon as it is seen to hold too many boxes."""
        if len(head) < _HEAD_BYTES:
            return head
        whole, block = io.BytesIO(), head
        while block:
            if box_mark:
                self._boxes += block.count(box_mark)
                limits.check_boxes(self._boxes - 1)  # one line may be a header
            whole.write(block)
            block = stream.read(_BLOCK_BYTES)
        return whole.getvalue()

    def _settle_tables(self) -> None:
        """Files that say nothing for themselves (empty, or every row flawed) take the format of their folder."""
        for file in self.tables.pop(IMAGE_SIZES, []):
            others = self.documents or set(self.tables) - {_EMPTY}
            if others or size_table.is_named_so(file.name):
                self.unreadable += size_table.read(file, self.side)
            else:
                self.tables[UNKNOWN].append(file)  # its widths may as well be boxes'
        kinds: dict[str, Counter[str]] = defaultdict(Counter)
        for kind, files in self.tables.items():
            for file in files if kind != _EMPTY else ():
                kinds[paths.folder(file.name)][kind] += 1
        usual = {folder: _usual_kind(counts) for folder, counts in kinds.items()}
        overall = _usual_kind(sum(kinds.values(), Counter()))
        sorted_tables, self.tables = self.tables, defaultdict(list)
        for kind, files in sorted_tables.items():
            for file in files:
                folder = paths.folder(file.name)
                around = usual.get(folder, overall if "label" in folder.lower() else None)
                stray = kind in (_EMPTY, UNKNOWN, DETECTIONS) or (
                    around in (UNKNOWN, DETECTIONS) and kind not in formats.WHOLE_SET_TABLES
                )
                if stray and around in formats.FILE_PER_IMAGE and paths.suffix(file.name) == "txt":
                    self.tables[around].append(file)
                elif kind == _EMPTY:
                    self.skipped.append((file.name, "empty file"))
                else:
                    self.tables[kind].append(file)
        if sum(len(file.data) for files in self.tables.values() for file in files) > 2 * limits.MAX_BOXES:
            for files in self.tables.values():
                limits.check_boxes(sum(file.data.count(b"\n") for file in files) - 1)


def _usual_kind(counts: Counter[str]) -> str | None:
    """A folder's most common format, unless under a tenth of its files fit it, which is chance."""
    known = [(count, kind) for kind, count in counts.items() if kind in formats.FILE_PER_IMAGE - {UNKNOWN, DETECTIONS}]
    if known and 10 * max(known)[0] >= counts.total():
        return max(known)[1]
    return counts.most_common(1)[0][0] if counts else None


def _recognise(file: TextFile) -> str:
    """A table's kind, by its first row that tells. Sets the file's separator from that row."""
    if yolo.PLAIN_BOX.match(file.data):
        return "yolo"
    if size_table.is_named_so(file.name):
        return IMAGE_SIZES
    rows: list[Row] = []
    first_rows = file.first_rows()
    for row in first_rows:
        rows.append(row)
        if kind := formats.recognise_row(row):
            file.separator = row.separator
            if len(rows) == 1 or kind in formats.WHOLE_SET_TABLES:
                return kind
            if kind == "yolo" and paths.suffix(file.name) != "txt":
                return UNKNOWN  # under a header, fractions can be anything, such as a training log
            # Some text may stand above the rows, but a page of text with an example in it is no label file.
            below = [row, *first_rows]
            numeric = sum(row.is_numeric for row in below)
            titles = sum(not row.is_numeric for row in rows)
            return kind if titles <= max(_TITLE_ROWS, numeric) and 2 * numeric >= len(below) else _PROSE
    numeric_rows = [row for row in rows if row.is_numeric]
    if 2 * len(numeric_rows) < len(rows):
        return _PROSE
    if numeric_rows:
        file.separator = numeric_rows[0].separator
    return UNKNOWN if rows else _EMPTY


def _lists_images(file: TextFile) -> bool:
    return paths.suffix(next(file.first_rows()).text) in paths.IMAGE_SUFFIXES


def _has_wide_rows(file: TextFile) -> bool:
    return any(row.is_numeric and len(row.cells) > 3 for row in file.first_rows())
