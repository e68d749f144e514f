"""The label formats: one module each, and the tables that list them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from anchorviz.labels.collector import Collector
from anchorviz.labels.documents import Json, Xml
from anchorviz.labels.formats import (
    coco,
    createml,
    csv_table,
    cvat,
    detections,
    dota,
    keras,
    kitti,
    label_studio,
    labelme,
    mot,
    size_table,
    visdrone,
    voc,
    yolo,
)
from anchorviz.labels.rows import Row, TextFile
from anchorviz.labels.sidecars import Sidecars

__all__ = ["coco", "keras", "mot", "size_table", "yolo"]


@dataclass(frozen=True)
class Table:
    """A text format, recognised from one row."""

    title: str
    recognise: Callable[[Row], bool]
    read: Callable[[Sequence[TextFile], Sidecars, Collector], None]


@dataclass(frozen=True)
class Document:
    """A JSON or XML format, recognised from its top level."""

    title: str
    syntax: type[Json] | type[Xml]
    recognise: Callable[[Any], bool]
    read: Callable[[Any, Collector], None]


TABLES = {
    "yolo": Table("YOLO", yolo.recognise, yolo.read),
    "visdrone": Table("VisDrone", visdrone.recognise, visdrone.read),
    "mot": Table("MOT", mot.recognise, mot.read),
    "kitti": Table("KITTI", kitti.recognise, kitti.read),
    "dota": Table("DOTA", dota.recognise, dota.read),
    "keras": Table("keras-yolo3", keras.recognise, keras.read),
    "csv": Table("CSV", csv_table.recognise, csv_table.read),
}
DOCUMENTS = {
    "voc": Document("Pascal VOC", Xml, voc.recognise, voc.read),
    "cvat": Document("CVAT", Xml, cvat.recognise, cvat.read),
    "coco": Document("COCO", Json, coco.recognise, coco.read),
    "labelme": Document("LabelMe", Json, labelme.recognise, labelme.read),
    "label-studio": Document("Label Studio", Json, label_studio.recognise, label_studio.read),
    "createml": Document("CreateML", Json, createml.recognise, createml.read),
}
TITLES = {
    **{kind: format.title for kind, format in TABLES.items()},
    **{kind: format.title for kind, format in DOCUMENTS.items()},
    "columns": "Custom",
}

# Tables that are not labels, or not until the user says what their columns are.
UNKNOWN, DETECTIONS, IMAGE_SIZES = "unknown", "detections", "image sizes"
WHOLE_SET_TABLES = frozenset({"mot", "keras", "csv", IMAGE_SIZES})
FILE_PER_IMAGE = frozenset({*TABLES, UNKNOWN, DETECTIONS}) - WHOLE_SET_TABLES


def recognise_row(row: Row) -> str | None:
    for kind, table in TABLES.items():
        if table.recognise(row):
            return kind
    if size_table.recognise(row):
        return IMAGE_SIZES
    return DETECTIONS if detections.recognise_row(row) else None


def recognise_document(document: Json | Xml) -> str | None:
    for kind, format in DOCUMENTS.items():
        if isinstance(document, format.syntax) and format.recognise(document):
            return kind
    return DETECTIONS if isinstance(document, Json) and detections.recognise_json(document) else None
