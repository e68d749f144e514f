"""What each detector ships with and how its trainer treats boxes. `docs/trainers.md` gives the sources."""

import re
from dataclasses import dataclass, replace

from anchorviz.core.augmentation import rescale
from anchorviz.core.feature_maps import even_masks
from anchorviz.errors import InputError
from anchorviz.types import Floats, Ints, Masks, Size

Anchors = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Detector:
    name: str
    title: str
    trainer: str
    """The name of its export."""
    input_size: Size
    resize: str
    strides: tuple[int, ...]
    anchors: Anchors
    rule: str
    """How boxes are matched to anchors: "ratio" or "best-iou"."""
    decimals: int
    scales: tuple[float, float]
    """The range by which training rescales each image."""
    iou_thresh: float | None = None
    """Under the best-IoU rule, anchors above this IoU take the box too."""
    takes_uneven_masks: bool = False
    long_side_only: bool = False
    """Whether the input size is one number."""
    min_side: float = 0
    """Boxes with a side of this many input pixels or fewer are discarded."""
    max_aspect: float | None = None
    max_boxes: int | None = None
    max_boxes_setting: str = ""
    coarsest_first: bool = False
    """The order of a Darknet cfg's [yolo] sections."""
    own_masks: Masks | None = None

    @property
    def masks(self) -> Masks:
        return self.own_masks or even_masks(len(self.anchors), len(self.strides))

    def rescaled(self, sizes: Floats) -> tuple[Floats, Ints]:
        """Copies of the boxes as this trainer's scale augmentation leaves them, and each one's source."""
        return rescale(sizes, self.scales, self.input_size, self.min_side)


def _pairs(text: str) -> Anchors:
    return tuple((float(w), float(h)) for w, h in (pair.split(",") for pair in text.split()))


_V3 = _pairs("10,13 16,30 33,23 30,61 62,45 59,119 116,90 156,198 373,326")
_V4 = _pairs("12,16 19,36 40,28 36,75 76,55 72,146 142,110 192,243 459,401")
_P6 = _pairs("19,27 44,40 38,94 96,68 86,152 180,137 140,301 303,264 238,542 436,615 739,380 925,792")
_TINY = _pairs("10,14 23,27 37,58 81,82 135,169 344,319")

_YOLOV5 = Detector(
    "yolov5", "YOLOv5", "yaml", (640, 640), "letterbox", (8, 16, 32), _V3, "ratio", decimals=1, scales=(0.5, 1.5),
    long_side_only=True, min_side=2, max_aspect=100,
)  # fmt: skip
_YOLOV7 = replace(_YOLOV5, name="yolov7", title="YOLOv7", anchors=_V4, scales=(0.1, 2.0), max_aspect=20)
_YOLOV3 = Detector(
    "yolov3", "YOLOv3 (Darknet)", "darknet", (416, 416), "stretch", (8, 16, 32), _V3, "best-iou", decimals=0,
    scales=(0.7, 1.4), takes_uneven_masks=True, min_side=1, max_boxes=200, max_boxes_setting="max", coarsest_first=True,
)  # fmt: skip
_YOLOV3_TINY = replace(_YOLOV3, name="yolov3-tiny", title="YOLOv3-tiny (Darknet)", strides=(16, 32), anchors=_TINY)
_KERAS = Detector(
    "keras", "keras-yolo3", "keras", (416, 416), "letterbox", (8, 16, 32), _V3, "best-iou", decimals=1,
    scales=(0.25, 2.0), min_side=1, max_boxes=20, max_boxes_setting="max_boxes",
)  # fmt: skip
_MULTI_SCALE = (320 / 608, 1.0)

DETECTORS = {
    detector.name: detector
    for detector in (
        _YOLOV5,
        replace(
            _YOLOV5, name="yolov5-p6", title="YOLOv5 P6", input_size=(1280, 1280), strides=(8, 16, 32, 64), anchors=_P6
        ),
        _YOLOV7,
        replace(_YOLOV7, name="yolov7-tiny", title="YOLOv7-tiny", anchors=_V3, scales=(0.5, 1.6)),
        replace(
            _YOLOV7, name="yolov7-p6", title="YOLOv7 P6", input_size=(1280, 1280), strides=(8, 16, 32, 64), anchors=_P6
        ),
        _YOLOV3,
        _YOLOV3_TINY,
        replace(
            _YOLOV3, name="yolov4", title="YOLOv4 (Darknet)", input_size=(608, 608), anchors=_V4, iou_thresh=0.213,
            coarsest_first=False,
        ),
        replace(_YOLOV3_TINY, name="yolov4-tiny", title="YOLOv4-tiny (Darknet)", scales=(0.67, 1.5)),
        Detector(
            "mmdetection", "MMDetection YOLOv3", "mmdetection", (608, 608), "letterbox", (8, 16, 32), _V3, "best-iou",
            decimals=1, scales=_MULTI_SCALE,
        ),
        replace(_YOLOV5, name="mmyolo", title="MMYOLO YOLOv5", trainer="mmyolo", max_aspect=20),
        replace(_YOLOV7, name="mmyolo-yolov7", title="MMYOLO YOLOv7", trainer="mmyolo"),
        Detector(
            "paddle", "PaddleDetection YOLOv3", "paddle", (608, 608), "stretch", (8, 16, 32), _V3, "best-iou",
            decimals=0, scales=_MULTI_SCALE, takes_uneven_masks=True, max_boxes=50, max_boxes_setting="num_max_boxes",
        ),
        _KERAS,
        replace(_KERAS, name="keras-tiny", title="keras-yolo3 tiny", strides=(16, 32), anchors=_TINY),
    )
}  # fmt: skip


def find_detector(name: str) -> Detector:
    """By its name or title, however that is cased or hyphenated."""
    wanted = _plain(str(name))
    for detector in DETECTORS.values():
        if wanted in map(_plain, (detector.name, detector.title, detector.title.split()[0])):
            return detector
    raise InputError(
        f"detector must be one of {', '.join(DETECTORS)}; got {name!r}. "
        "YOLOX, YOLOv6, YOLOv8 and later are anchor-free and take no anchors."
    )


def _plain(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower())
