"""Pascal VOC XML: one file an image, with `object/bndbox` in pixels."""

from anchorviz.labels.collector import BAD_RECORD, Collector, Image, flag, from_corners, number
from anchorviz.labels.documents import Xml, line_of


def recognise(document: Xml) -> bool:
    return document.root.tag == "annotation" or document.root.find("object/bndbox") is not None


def read(document: Xml, into: Collector) -> None:
    root = document.root
    width, height = number(root.findtext("size/width")), number(root.findtext("size/height"))
    # <filename> is often wrong or copied, so the XML file's own name comes first.
    image = into.add_image(Image(document.name, None, width, height, alias=root.findtext("filename", "").strip()))
    for item in root.iter("object"):
        boxes = item.findall("bndbox")  # not the one of a <part>
        if not boxes:
            into.problem(document.name, line_of(item), BAD_RECORD)
        for box in boxes:
            corners = from_corners(*(number(box.findtext(tag)) for tag in ("xmin", "ymin", "xmax", "ymax")))
            into.add(image, line_of(item), item.findtext("name"), corners, flag(item.findtext("difficult")))
