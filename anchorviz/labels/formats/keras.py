"""keras-yolo3 lists: an image's path, which may hold spaces, then `xmin,ymin,xmax,ymax,class` for each box."""

import re
from collections.abc import Sequence

from anchorviz.labels.dataset.collector import JOINED_ROWS, NOT_A_NUMBER, UNKNOWN_CLASS, WRONG_FIELD_COUNT, Collector
from anchorviz.labels.dataset.geometry import from_corners
from anchorviz.labels.dataset.sidecars import Sidecars
from anchorviz.labels.files import paths
from anchorviz.labels.parsing.rows import Row, TextFile
from anchorviz.labels.parsing.values import number

_BOX = r"[ \t](?:[-+\d.eE]+,){4}\d+(?:\.0*)?(?:\s|$)"
_FIRST_BOX = re.compile(r"\s(?=[^\s,]*,[^\s,]*,)")


def recognise(row: Row) -> bool:
    text = row.text.replace(", ", ",")
    match = re.search(_BOX, text)
    return match is not None and not text[: match.start()].rstrip().endswith((",", ":"))


def has_boxes(file: TextFile) -> bool:
    """Whether any line has a box. This recognises a list that starts with images without objects."""
    return bool(re.search(_BOX.encode(), file.data))


def read(files: Sequence[TextFile], sidecars: Sidecars, into: Collector) -> None:
    for file in files:
        folder = paths.folder(file.name)
        for line, text in enumerate(map(str.strip, file.data.decode().split("\n")), 1):
            if not text or text.startswith("#"):
                continue
            path, *boxes = _FIRST_BOX.split(re.sub(r"(?<=\d), (?=[-\d])", ",", text), maxsplit=1)
            if not re.search(r"\d", "".join(boxes)) and paths.suffix(path) not in paths.IMAGE_SUFFIXES:
                into.problem(file.name, line, WRONG_FIELD_COUNT)
                continue
            image = into.image_named(file.name, path.strip(' \t"'))
            for box in "".join(boxes).split():
                if paths.suffix(box) in paths.IMAGE_SUFFIXES:  # the boxes from here on are another image's
                    into.problem(file.name, line, JOINED_ROWS)
                    break
                *corners, label = map(number, box.rstrip(",").split(","))
                if len(corners) != 4:
                    into.problem(file.name, line, WRONG_FIELD_COUNT)
                elif not label.is_integer():
                    into.problem(file.name, line, NOT_A_NUMBER)
                elif sidecars.is_unknown_class(folder, int(label)):
                    into.problem(file.name, line, UNKNOWN_CLASS)
                else:
                    into.add(image, line, sidecars.class_name(into, folder, int(label)), from_corners(*corners))
