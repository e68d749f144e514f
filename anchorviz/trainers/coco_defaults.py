"""The anchors, tuned on COCO, that several trainers ship."""

from anchorviz.core.layout import Layout


def _layout(pairs: str, strides: tuple[int, ...]) -> Layout:
    return Layout.even(tuple((float(w), float(h)) for w, h in (pair.split(",") for pair in pairs.split())), strides)


YOLOV3 = _layout("10,13 16,30 33,23 30,61 62,45 59,119 116,90 156,198 373,326", (8, 16, 32))
YOLOV4 = _layout("12,16 19,36 40,28 36,75 76,55 72,146 142,110 192,243 459,401", (8, 16, 32))
# YOLOv5's P2 model ships no anchors. Its stand-in is YOLOv3's, with the smallest three halved for the added map.
P2 = Layout.even((*((w / 2, h / 2) for w, h in YOLOV3.pairs[:3]), *YOLOV3.pairs), (4, 8, 16, 32))
TINY = _layout("10,14 23,27 37,58 81,82 135,169 344,319", (16, 32))
P6 = _layout("19,27 44,40 38,94 96,68 86,152 180,137 140,301 303,264 238,542 436,615 739,380 925,792", (8, 16, 32, 64))
