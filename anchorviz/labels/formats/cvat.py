"""CVAT XML: shapes in pixels under `image`, or under `track` for a video."""

from xml.etree.ElementTree import Element

from anchorviz.labels.collector import (
    NOT_A_BOX,
    Collector,
    Image,
    enclosing,
    flag,
    from_centre,
    from_corners,
    number,
    rotated,
)
from anchorviz.labels.documents import Xml, line_of


def recognise(document: Xml) -> bool:
    return document.root.tag == "annotations"


def read(document: Xml, into: Collector) -> None:
    root, file = document.root, document.name
    for item in root.findall("image"):
        size = number(item.get("width")), number(item.get("height"))
        image = into.add_image(Image(file, item.get("name", item.get("id", "")), *size, item.get("subset", "")))
        for shape in item:
            _add(shape, shape.get("label", ""), image, into)
    # A project's export has one video, and so one size, for each task.
    tasks = {task.findtext("id"): task for task in root.iterfind("meta/project/tasks/task")}
    for track in root.findall("track"):
        task = tasks.get(track.get("task_id"))
        video = (root if task is None else task).find(".//original_size")
        for shape in track:
            frame = f"frame_{shape.get('frame', '').zfill(6)}"
            image = into.image_named(file, frame if task is None else f"{track.get('task_id')}/{frame}")
            found = into.images[image]
            found.local, found.split = True, track.get("subset", "")
            if video is not None:
                found.width, found.height = number(video.findtext("width")), number(video.findtext("height"))
            _add(shape, track.get("label", ""), image, into)


def _add(shape: Element, label: str, image: int, into: Collector) -> None:
    if flag(shape.get("outside")) or shape.tag in ("tag", "attribute"):
        return

    def numbers(*names: str) -> list[float]:
        return [number(shape.get(name)) for name in names]

    if shape.tag == "box":
        box = from_corners(*numbers("xtl", "ytl", "xbr", "ybr"))
    elif shape.tag == "polygon":
        box = enclosing([point.partition(",")[::2] for point in shape.get("points", "").split(";")])
    elif shape.tag == "mask":
        left, top, width, height = numbers("left", "top", "width", "height")
        box = left, top, width, height
    elif shape.tag == "ellipse":
        cx, cy, rx, ry = numbers("cx", "cy", "rx", "ry")
        box = from_centre(cx, cy, 2 * rx, 2 * ry)
    else:
        into.problem(into.images[image].file, line_of(shape), NOT_A_BOX)
        return
    centre = box[0] + box[2] / 2, box[1] + box[3] / 2
    into.add(image, line_of(shape), label, rotated(box, number(shape.get("rotation", 0)), centre))
