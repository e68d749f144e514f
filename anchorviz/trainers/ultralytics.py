"""The anchor-free models of the ultralytics package. They take no anchors, but their setup still matters."""

from dataclasses import dataclass
from typing import NoReturn

from anchorviz.core.augmentation import Augmentation
from anchorviz.core.layout import Layout
from anchorviz.core.resize import Letterbox
from anchorviz.core.rules.anchor_free import AnchorFreeRule
from anchorviz.errors import InputError
from anchorviz.trainers.detector import Detector, Trainer
from anchorviz.trainers.export import ExportContext, ExportFormat

_HEADS = {"": (8, 16, 32), "p2": (4, 8, 16, 32), "p6": (8, 16, 32, 64)}


def no_anchors(title: str) -> InputError:
    return InputError(
        f"{title} is anchor-free, so there are no anchors to learn or check.",
        hint="For its input size, head and tiles, use anchorviz setups or av.setups.",
    )


@dataclass(frozen=True)
class _NoExport(ExportFormat[Layout]):
    name = "ultralytics"
    title = "Ultralytics"

    def write(self, context: ExportContext[Layout]) -> NoReturn:
        raise no_anchors("This model")


class Ultralytics(Trainer[Layout]):
    def on_strides(self, default: Layout, strides: tuple[int, ...]) -> Layout:
        return default

    def check_k(self, model: Detector, k: int) -> None:
        """There is no K."""


def _family(name: str, title: str, rule: AnchorFreeRule, gflops: dict[str, float]) -> list[Detector]:
    """A preset for each head that the package ships. `gflops` are those of the "s" model at input size 640."""
    return [
        Detector(
            name=f"{name}-{head}".rstrip("-"),
            title=f"{title} {head.upper()}".strip(),
            trainer=Ultralytics(_NoExport(), resizes=("letterbox",), one_input_side=True),
            rule=rule,
            layout=Layout((), ((),) * len(_HEADS[head]), _HEADS[head]),
            resize=Letterbox((1280, 1280) if head == "p6" else (640, 640)),
            augmentation=Augmentation((0.5, 1.5), min_side=2),
            family=name,
            relative_cost=cost / gflops[""],
        )
        for head, cost in gflops.items()
    ]


_WITH_DFL = AnchorFreeRule(max_side_in_strides=30)  # reg_max=16
PRESETS = (
    *_family("yolov8", "YOLOv8", _WITH_DFL, {"": 28.81, "p2": 39.67, "p6": 28.73}),
    *_family("yolo11", "YOLO11", _WITH_DFL, {"": 21.7}),
    *_family("yolo26", "YOLO26", AnchorFreeRule(), {"": 22.8, "p2": 27.8, "p6": 22.3}),
)
