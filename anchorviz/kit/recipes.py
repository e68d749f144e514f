"""What the kit holds for each trainer: its configs, and the values at the top of its script."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

from anchorviz.analysis.result import Analysis
from anchorviz.analysis.settings.resolver import ResolvedSettings
from anchorviz.report.trainer_export import export_context, export_format, patch_config
from anchorviz.trainers import DETECTORS
from anchorviz.trainers.darknet.export import net_values
from anchorviz.training.runs import BASELINE, LEARNED


class Variable(NamedTuple):
    name: str
    value: object
    comment: str


_BATCH_COMMENT = "images in one step; lower it if the GPU runs out of memory"
_SEEDS = Variable("SEEDS", "0 1", "a pair of runs for each; two show how much is chance")
_COCO_DATA = [
    Variable("TRAIN_JSON", "", "the training labels, as COCO JSON"),
    Variable("TRAIN_IMAGES", "", "the folder of their images"),
    Variable("VAL_JSON", "", "the validation labels"),
    Variable("VAL_IMAGES", "", "the folder of their images"),
]


@dataclass(frozen=True)
class Recipe(ABC):
    result: Analysis

    trainer: ClassVar[str]
    template: ClassVar[str]
    script: ClassVar[str]
    """The file in `scripts/` that the template calls."""
    models: ClassVar[dict[str, str]]
    """For each detector, the trainer's own config."""
    to_set: ClassVar[str]
    """Which values the user must set, in words."""

    @property
    def user_config(self) -> bytes | None:
        """The file that the user gave, if it describes a whole model."""
        config = self.result.settings.config
        return config.data if config.model and config.file else None

    @property
    def own_model(self) -> str:
        """Empty where the anchors are for other strides than that file has, so that the user must name one."""
        model = self.result.model
        return self.models[model.name] if model.strides == DETECTORS[model.name].strides else ""

    @property
    def scripts(self) -> list[str]:
        return [self.script]

    @abstractmethod
    def variables(self) -> list[Variable]: ...

    @abstractmethod
    def configs(self) -> dict[str, bytes]: ...

    def template_values(self) -> dict[str, Any]:
        return {}

    def record(self) -> dict[str, Any]:
        """What its script needs in kit.json, besides the anchors."""
        return {}


class Yolov5(Recipe):
    trainer = "YOLOv5"
    template = "yolo.sh"
    script = "yolo_configs.py"
    models: ClassVar = {
        "yolov5": "models/yolov5s.yaml",
        "yolov5-p2": "models/hub/yolov5-p2.yaml",
        "yolov5-p6": "models/hub/yolov5s6.yaml",
    }
    to_set = "check DATA (your dataset YAML), WEIGHTS, EPOCHS and BATCH"
    hyp: ClassVar[str] = "data/hyps/hyp.scratch-low.yaml"
    seeds: ClassVar[Variable] = _SEEDS

    @property
    def scripts(self) -> list[str]:
        return ["yolo_dataset.py", *([] if self.user_config else [self.script])]

    @property
    def weights(self) -> str:
        """The COCO weights of the same width, since layers of another width are not loaded."""
        name = self.result.model.name
        width = re.search(rb"^width_multiple *: *(\d+\.?\d*)", self.user_config or b"", re.MULTILINE)
        own_size = "l" if name == "yolov5-p2" else "s"
        size = {0.25: "n", 0.5: "s", 0.75: "m", 1.0: "l", 1.25: "x"}.get(float(width[1]), "s") if width else own_size
        return f"yolov5{size}{'6' if name == 'yolov5-p6' else ''}.pt"

    def variables(self) -> list[Variable]:
        is_tiled = self.result.settings.tile is not None
        dataset = None if is_tiled else self.result.labels.dataset_yaml
        return [
            Variable(
                "DATA", dataset or "", f"the dataset YAML{' of the tiles, as made in README.txt' if is_tiled else ''}"
            ),
            *([] if self.user_config else [Variable("MODEL", self.own_model, "the model YAML")]),
            Variable("WEIGHTS", self.weights, "to start from, of the same model size; '' for none"),
            Variable("HYP", self.hyp, "the hyperparameters"),
            Variable("EPOCHS", 100, "as many as you usually train"),
            Variable("BATCH", 16, _BATCH_COMMENT),
            self.seeds,
        ]

    def configs(self) -> dict[str, bytes]:
        if not self.user_config:
            return {}
        return {"baseline.yaml": self.user_config, "learned.yaml": patch_config(self.result)}

    def template_values(self) -> dict[str, Any]:
        return {"program": "train.py", "has_seeds": True}


class Yolov7(Yolov5):
    trainer = "YOLOv7"
    models: ClassVar = {
        "yolov7": "cfg/training/yolov7.yaml",
        "yolov7-tiny": "cfg/training/yolov7-tiny.yaml",
        "yolov7-p6": "cfg/training/yolov7-w6.yaml",
    }
    hyp = "data/hyp.scratch.custom.yaml"
    seeds = Variable("SEEDS", "0", "only names the runs: YOLOv7 has one fixed seed")

    @property
    def weights(self) -> str:
        by_model = {"yolov7-tiny": "yolov7-tiny.pt", "yolov7-p6": "yolov7-w6_training.pt"}
        return by_model.get(self.result.model.name, "yolov7_training.pt")

    def template_values(self) -> dict[str, Any]:
        has_aux_head = b"IAuxDetect" in self.user_config if self.user_config else self.result.model.name == "yolov7-p6"
        return {"program": "train_aux.py" if has_aux_head else "train.py", "has_seeds": False}


class Darknet(Recipe):
    trainer = "Darknet"
    template = "darknet.sh"
    script = "darknet_config.py"
    backbones: ClassVar = {
        "yolov3": "darknet53.conv.74",
        "yolov3-tiny": "yolov3-tiny.conv.11",
        "yolov4": "yolov4.conv.137",
        "yolov4-tiny": "yolov4-tiny.conv.29",
    }
    models: ClassVar = {name: f"cfg/{name}.cfg" for name in backbones}
    to_set = "set DATA (your .data file), and check DARKNET, WEIGHTS, ITERATIONS and BATCH"

    def variables(self) -> list[Variable]:
        # The length is the rule of thumb in Darknet's README.
        usual = {"ITERATIONS": max(6000, 2000 * self.result.class_count), "BATCH": 64, "SUBDIVISIONS": 16}
        values = dict.fromkeys(usual, "") if self.user_config else usual
        return [
            Variable("DARKNET", "./darknet", "the program"),
            Variable("DATA", "", "the .data file, with a valid= line"),
            *([] if self.user_config else [Variable("MODEL", self.own_model, "the cfg")]),
            Variable("WEIGHTS", self.backbones[self.result.model.name], "this model's .conv.NN, never full weights"),
            Variable("ITERATIONS", values["ITERATIONS"], "max_batches; '' keeps the cfg's"),
            Variable("BATCH", values["BATCH"], "'' keeps the cfg's"),
            Variable("SUBDIVISIONS", values["SUBDIVISIONS"], "raise it if the GPU runs out of memory"),
            Variable("SEEDS", "0 1", "only names the pairs of runs: Darknet takes its seed from the clock"),
        ]

    def configs(self) -> dict[str, bytes]:
        if not (self.user_config and (file := self.result.settings.config.file)):
            return {}
        baseline = file.patch(replace(export_context(self.result), layout=self.result.current.layout))
        return {"baseline.cfg": baseline, "learned.cfg": patch_config(self.result)}

    def record(self) -> dict[str, Any]:
        return {"net": net_values(self.result.model.resize)}


class _Overlay(Recipe):
    """A trainer whose configs inherit, so that each side's file holds only the anchors and the input size."""

    suffix: ClassVar[str]
    base_file: ClassVar[str | None] = None
    config_line: ClassVar[bytes]
    """A pattern for a line that its config files have, and that pasted anchors lack."""

    @property
    def user_config(self) -> bytes | None:
        config = self.result.settings.config
        is_file = re.search(rb"(?im)^_base_\b", config.data) or config.model
        return config.data if is_file and re.search(self.config_line, config.data) else None

    @property
    def holds_model(self) -> bool:
        """A config that inherits cannot be copied into the kit, since it names its base by a relative path."""
        return self.user_config is not None and not re.search(rb"(?i)\b_base_\b", self.user_config)

    @property
    def model_variable(self) -> Variable:
        if self.holds_model:
            return Variable("MODEL", "", f"'' is your config, which this kit holds as model.{self.suffix}")
        if self.user_config:
            path = self.result.settings.config.path
            return Variable("MODEL", path.absolute() if path else "", "your config")
        return Variable("MODEL", self.own_model, "the trainer's own config, or yours")

    def configs(self) -> dict[str, bytes]:
        context = replace(export_context(self.result), base_file=self.base_file)
        if not self.user_config:  # so the size that pasted text states is not MODEL's
            context = replace(context, config_settings={})
        layouts = {BASELINE: self.result.current.layout, LEARNED: self.result.learned.layout}
        files = {
            f"{side}.{self.suffix}": export_format(self.result).write(replace(context, layout=layout)).encode()
            for side, layout in layouts.items()
        }
        return files | ({f"model.{self.suffix}": self.result.settings.config.data} if self.holds_model else {})

    def template_values(self) -> dict[str, Any]:
        return {"holds_model": self.holds_model, "own_model": self.own_model}


class MMDetection(_Overlay):
    trainer = "MMDetection 3"
    template = "openmmlab.sh"
    script = "openmmlab_config.py"
    suffix = "py"
    base_file = "./base.py"
    config_line = rb"(?m)^(model|_base_) *="
    models: ClassVar = {
        "mmdetection": "configs/yolo/yolov3_d53_8xb8-ms-608-273e_coco.py",
        "mmdetection-retinanet": "configs/retinanet/retinanet_r50_fpn_1x_coco.py",
        "mmdetection-faster-rcnn": "configs/faster_rcnn/faster-rcnn_r50_fpn_1x_coco.py",
    }
    to_set = "check MODEL, EPOCHS and BATCH, and set the four paths of your data unless MODEL has them"

    def variables(self) -> list[Variable]:
        return [
            self.model_variable,
            _COCO_DATA[0]._replace(comment="the training labels, as COCO JSON; '' keeps the data of your config"),
            *_COCO_DATA[1:],
            Variable("WEIGHTS", "", "a checkpoint to start from; '' keeps the config's"),
            Variable("EPOCHS", "", "'' keeps the config's"),
            Variable("BATCH", "", "'' keeps the config's"),
            _SEEDS,
        ]


class MMYolo(MMDetection):
    trainer = "MMYOLO"
    models: ClassVar = {
        "mmyolo": "configs/yolov5/yolov5_s-v61_syncbn_fast_8xb16-300e_coco.py",
        "mmyolo-yolov7": "configs/yolov7/yolov7_l_syncbn_fast_8x16b-300e_coco.py",
    }


class Detectron2(_Overlay):
    trainer = "Detectron2"
    template = "detectron2.sh"
    script = "detectron2_train.py"
    suffix = "yaml"
    config_line = rb"(?m)^(MODEL|_BASE_) *:"
    to_set = "set the four paths of your data, and check MODEL, ITERATIONS and BATCH"
    models: ClassVar = {
        "detectron2-retinanet": "configs/COCO-Detection/retinanet_R_50_FPN_1x.yaml",
        "detectron2-faster-rcnn": "configs/COCO-Detection/faster_rcnn_R_50_FPN_1x.yaml",
    }

    def variables(self) -> list[Variable]:
        return [
            self.model_variable,
            *_COCO_DATA,
            Variable("WEIGHTS", "", "a checkpoint to start from; '' keeps the config's"),
            Variable("ITERATIONS", "" if self.user_config else 10_000, "'' keeps the config's"),
            Variable("BATCH", "" if self.user_config else 4, "the learning rate follows it; '' keeps the config's"),
            _SEEDS,
        ]


def recipe_for(settings: ResolvedSettings) -> type[Recipe] | None:
    if re.search(rb"\bsamples_per_gpu\b", settings.config.data):  # a config of MMDetection 2
        return None
    recipes = (Yolov5, Yolov7, Darknet, MMDetection, MMYolo, Detectron2)
    return next((recipe for recipe in recipes if settings.detector in recipe.models), None)
