"""Parquet, xlsx and JSON records as CSV text, so that one reader serves every table.

A nested field becomes a column such as `objects.bbox`, and a list stays in its cell, as JSON.
"""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, islice
from typing import IO, Any

import msgspec
import pyarrow as pa

from anchorviz.errors import InputError
from anchorviz.labels.files import blocks, limits
from anchorviz.labels.files.documents import Json, Unreadable, parse
from anchorviz.labels.files.images import image_size

_HEADER_RECORDS = 1000
_BATCH_ROWS, _BATCH_IMAGES = 10_000, 64


def parquet_text(name: str, stream: IO[bytes]) -> Iterator[bytes]:
    with _damage("Parquet"):
        yield from _csv_blocks(_parquet_rows(name, stream))


def sheet_texts(name: str, stream: IO[bytes]) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Each sheet's name and text. A lone sheet goes by its file's name."""
    import openpyxl  # slow to import, and seldom needed

    def text(sheet: Any) -> Iterator[bytes]:
        with _damage("xlsx"):
            sheet.reset_dimensions()  # writers often state them wrongly
            yield from _csv_blocks(islice(sheet.iter_rows(values_only=True), limits.MAX_BOXES + 2))

    with _damage("xlsx"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which are not used
        _check_workbook(name, stream)
        workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True)
    with closing(workbook):
        sheets = workbook.worksheets
        for sheet in sheets:
            yield name if len(sheets) == 1 else f"{name}: {sheet.title}", text(sheet)


def record_columns(document: Json) -> list[str]:
    """The columns of the first few records."""
    return _columns(_record(document.name, record) for record in document.first_records)


def records_text(document: Json) -> Iterator[bytes]:
    """The header stands on line 0, so that each record keeps its line."""
    records = ((line, _record(document.name, record)) for line, record in document.records())
    first = list(islice(records, _HEADER_RECORDS))
    columns = _columns(record for _, record in first)

    def rows() -> Iterator[Sequence[Any]]:
        yield columns
        last = 0
        for line, record in chain(first, records):
            yield from ([] for _ in range(line - last - 1))
            yield [record.get(column) for column in columns] if record else ["not a record"]
            last = line

    return _csv_blocks(rows())


def _record(file: str, record: msgspec.Raw) -> dict[str, Any]:
    try:
        value = parse(file, record)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return {}
    return _flat(value) if isinstance(value, dict) else {}


def _columns(records: Iterable[dict[str, Any]]) -> list[str]:
    return list(islice(dict.fromkeys(chain.from_iterable(records)), limits.MAX_COLUMNS))


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, list) and value and all(isinstance(item, dict) and "bbox" in item for item in value):
            value = {field: [item.get(field) for item in value] for field in value[0]}
        if isinstance(value, dict) and not {"x", "xmin"} & value.keys():
            flat |= {f"{key}.{field}": inner for field, inner in _flat(value).items()}
        else:
            flat[key] = value
    return flat


def _parquet_rows(name: str, stream: IO[bytes]) -> Iterator[Sequence[Any]]:
    import pyarrow.parquet as pq  # slow to import, and seldom needed

    file = pq.ParquetFile(stream)
    groups = [file.metadata.row_group(i) for i in range(file.num_row_groups)]
    limits.check_boxes(file.metadata.num_rows)
    limits.check_unpacked(sum(group.total_byte_size for group in groups))
    for group in groups:
        limits.check_parquet_values(name, max(group.column(i).num_values for i in range(group.num_columns)))
    # Hugging Face embeds each image as a struct of its bytes and path.
    embedded = next((field.name for field in file.schema_arrow if _is_image(field.type)), None)
    columns: list[str] = []
    row = 0
    for batch in file.iter_batches(_BATCH_IMAGES if embedded else _BATCH_ROWS):
        records = batch.to_pylist()
        if embedded:
            records = [_measured(record, embedded, row + i) for i, record in enumerate(records, 1)]
        records = list(map(_flat, records))
        if not columns:
            yield (columns := _columns(records))
        yield from ([record.get(column) for column in columns] for record in records)
        row += len(records)


def _is_image(kind: pa.DataType) -> bool:
    return pa.types.is_struct(kind) and {field.name for field in kind} == {"bytes", "path"}


def _measured(record: dict[str, Any], column: str, row: int) -> dict[str, Any]:
    image = record.pop(column) or {}
    if image.get("bytes") is None:
        return {"file_name": image.get("path") or f"row {row}", "image_width": None, "image_height": None} | record
    width, height = image_size(io.BytesIO(image["bytes"])) or (None, None)
    return {"file_name": f"row {row}", "image_width": width, "image_height": height} | record


def _check_workbook(name: str, stream: IO[bytes]) -> None:
    """Sheets are streamed, but the other parts are parsed whole."""
    with zipfile.ZipFile(stream) as archive:
        limits.check_workbook(name, sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            if member.filename.endswith(".xml") and "worksheets/" not in member.filename:
                with archive.open(member) as part:
                    for _ in blocks.checked_xml(name, blocks.read_blocks(part)):
                        pass


@contextmanager
def _damage(format: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # neither library keeps to one kind of error for a damaged file
        raise Unreadable(f"not a valid {format} file: {error}") from error


def _csv_blocks(rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in rows:
        writer.writerow(map(_cell, row))
        if text.tell() >= blocks.HEAD_BYTES:
            yield text.getvalue().encode(errors="replace")
            text.seek(0)
            text.truncate()
    yield text.getvalue().encode(errors="replace")


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return " ".join(value.splitlines())
    if isinstance(value, list | dict):
        return msgspec.json.encode(value, enc_hook=str).decode()
    return None if isinstance(value, bytes) else value
