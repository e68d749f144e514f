"""The anchors that trainers ship."""

from anchorviz.core.layout import Layout
from anchorviz.types import Pairs


def _pairs(text: str) -> Pairs:
    return tuple((float(w), float(h)) for w, h in (pair.split(",") for pair in text.split()))


YOLOV3 = Layout.even(_pairs("10,13 16,30 33,23 30,61 62,45 59,119 116,90 156,198 373,326"), (8, 16, 32))
YOLOV4 = Layout.even(_pairs("12,16 19,36 40,28 36,75 76,55 72,146 142,110 192,243 459,401"), (8, 16, 32))
TINY = Layout.even(_pairs("10,14 23,27 37,58 81,82 135,169 344,319"), (16, 32))
P6 = Layout.even(
    _pairs("19,27 44,40 38,94 96,68 86,152 180,137 140,301 303,264 238,542 436,615 739,380 925,792"), (8, 16, 32, 64)
)
# Our own stand-in, since YOLOv5's P2 model ships only a count: YOLOv3's, and its smallest three halved for stride 4.
P2 = Layout.even((*((w / 2, h / 2) for w, h in YOLOV3.pairs[:3]), *YOLOV3.pairs), (4, 8, 16, 32))

_WITHOUT_PRESET = {
    "yolov3-tiny_3l": "4,7 7,15 13,25 25,42 41,67 75,94 91,162 158,205 250,332",
    "yolov3_5l": "4,4 5,5 6,6 7,7 8,8 9,9 10,13 16,30 33,23 30,61 62,45 59,119 116,90 156,198 373,326",
    "yolov4-p5": "13,17 31,25 24,51 61,45 48,102 119,96 97,189 217,184 171,384 324,451 616,618 800,800",
    "yolov4-p6": "13,17 31,25 24,51 61,45 48,102 119,96 97,189 217,184 171,384 324,451 545,357 616,618 1024,1024",
    "ppyolo-tiny": "10,15 24,36 72,42 35,87 102,96 60,170 220,125 128,222 264,266",
    "ppyolo-mbv3": "11,18 34,47 51,126 115,71 120,195 254,235",
}
_SHIPPED = [set(each.pairs) for each in (YOLOV3, YOLOV4, TINY, P6)]
_SHIPPED += [set(_pairs(each)) for each in _WITHOUT_PRESET.values()]


def is_shipped(anchors: Pairs) -> bool:
    """Whether some trainer's COCO config has exactly these anchors."""
    return set(anchors) in _SHIPPED
