"""MOTChallenge: `frame,id,x,y,w,h,flag,class,...` in pixels, one file per sequence. A flag of 0 means ignore."""

import re
from collections.abc import Sequence

import numpy as np

from anchorviz.labels.dataset.collector import NOT_A_NUMBER, WRONG_FIELD_COUNT, Collector
from anchorviz.labels.dataset.sidecars import Sidecars, class_numbers
from anchorviz.labels.files import paths
from anchorviz.labels.parsing.fields import split_rows
from anchorviz.labels.parsing.rows import Row, TextFile
from anchorviz.labels.parsing.values import number


def recognise(row: Row) -> bool:
    values = row.floats()
    return len(values) in (9, 10) and all(v >= 0 and v.is_integer() for v in values[:2]) and values[6] in (0, 1)


def leftovers(files: Sequence[TextFile]) -> dict[str, str]:
    """The files to skip, each with its reason: a tracker's results, and MOT17's copies for each detector."""
    truths = [file for file in files if paths.stem(file.name) == "gt"]
    found = {file.name: "detector output" for file in files if truths and paths.stem(file.name) != "gt"}
    seen: dict[tuple[str, bytes], str] = {}
    for file in truths:
        if seen.setdefault((re.sub("-(DPM|FRCNN|SDP)/", "/", file.name), file.data), file.name) != file.name:
            found[file.name] = "copy of another sequence's labels"
    return found


def read(files: Sequence[TextFile], sidecars: Sidecars, into: Collector) -> None:
    for file in files:
        folder = paths.folder(file.name)
        in_gt = folder.rpartition("/")[2].lower() == "gt"
        info = sidecars.sequences.get(folder) or sidecars.sequences.get(paths.folder(folder)) or {}
        # A frame is named as its image file is: img1/000001.jpg beside gt/, or <sequence>/000001.jpg.
        prefix = "" if in_gt or info else f"{paths.stem(file.name)}/"
        first = len(into.images)
        for fields in split_rows([file]):
            frames, bad_frame = class_numbers(fields, 0)
            numbers, codes = np.unique(frames[~bad_frame], return_inverse=True)
            image = np.full(len(frames), -1)
            names = [f"{prefix}{frame:06d}" for frame in numbers]
            image[~bad_frame] = into.named_images(fields.names, fields.file[~bad_frame], codes, names)
            classes, no_class = class_numbers(fields, 7)
            # MOT15 has no classes: its last three columns are -1, or a position in the world.
            no_class |= (fields.count == 10) & (fields.number(8) % 1 != 0)
            into.add_rows(
                fields,
                image=image,
                label=sidecars.numbered_labels(into, fields, np.where(no_class, 1, classes), first=1),
                box=[fields.number(column) for column in range(2, 6)],
                ignored=fields.number(6) == 0,
                faults=[((fields.count < 9) | (fields.count > 10), WRONG_FIELD_COUNT), (bad_frame, NOT_A_NUMBER)],
            )
        for frame in into.images[first:]:
            frame.width, frame.height = number(info.get("imwidth")), number(info.get("imheight"))
