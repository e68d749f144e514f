"""How a run was trained, from the settings that its trainer saves beside the results."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import yaml

from anchorviz.errors import InputError


@dataclass(frozen=True)
class RunSettings:
    """Values as text, to be compared and shown. An empty one is not known."""

    data: str = ""
    input_size: str = ""
    length: str = ""
    """In epochs or iterations."""
    batch_size: str = ""
    weights: str = ""
    """The weights that the run started from."""
    hyperparameters: str = ""
    seed: str = ""


def parse(name: str, text: str) -> RunSettings:
    try:
        if name.endswith(".py"):
            return _openmmlab(ast.parse(text))
        if name.endswith(".cfg"):
            return _darknet(text)
        content = yaml.load(text, yaml.BaseLoader)  # builds only strings, lists and dicts
    except (yaml.YAMLError, SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError("The run's settings cannot be read. Give the file as the trainer wrote it.") from error
    return _detectron2(content) if name == "config.yaml" else _yolo(content)


def _yolo(options: Any) -> RunSettings:
    """`opt.yaml` of YOLOv5 and v7, and `args.yaml` of Ultralytics."""
    hyp = _get(options, "hyp")
    weights = _text(options, "weights")
    return RunSettings(
        data=_text(options, "data").replace("\\", "/").removeprefix("./"),
        input_size=_text(options, "imgsz") or _text(options, "img_size"),
        length=_text(options, "epochs"),
        batch_size=_text(options, "batch_size") or _text(options, "batch"),
        # A resumed run names its own last.pt.
        weights="" if weights.endswith("last.pt") else PurePosixPath(weights).name,
        hyperparameters=", ".join(
            f"{key} {_text(hyp, key)}" for key in sorted(hyp if isinstance(hyp, dict) else ()) if key != "anchors"
        ),
        seed=_text(options, "seed"),
    )


def _detectron2(config: Any) -> RunSettings:
    seed = _text(config, "SEED")
    return RunSettings(
        data=_joined(_text(config, "DATASETS", "TRAIN"), _text(config, "DATASETS", "TEST")),
        input_size=_joined(_text(config, "INPUT", "MIN_SIZE_TEST"), _text(config, "INPUT", "MAX_SIZE_TEST")),
        length=_text(config, "SOLVER", "MAX_ITER"),
        batch_size=_text(config, "SOLVER", "IMS_PER_BATCH"),
        weights=_text(config, "MODEL", "WEIGHTS"),
        seed="" if seed == "-1" else seed,  # -1 asks for a random seed
    )


def _get(node: Any, *keys: str) -> Any:
    for key in keys:
        node = node.get(key) if isinstance(node, dict) else None
    return node


def _text(node: Any, *keys: str) -> str:
    """A value, or a flat list of values."""
    value = _get(node, *keys)
    return _joined(*(item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)))


def _joined(*values: str) -> str:
    return ", ".join(dict.fromkeys(filter(None, values)))


def _openmmlab(config: ast.Module) -> RunSettings:
    """The config that MMEngine dumps: assignments of nested `dict(...)` calls."""

    def arguments(variable: str, *names: str) -> Iterator[str]:
        for statement in config.body:
            if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == variable:
                for node in ast.walk(statement.value):
                    if isinstance(node, ast.keyword) and node.arg in names and ast.unparse(node.value) != "None":
                        yield ast.unparse(node.value).strip("'")

    return RunSettings(
        data=_joined(
            *arguments("train_dataloader", "data_root", "ann_file"),
            *arguments("val_dataloader", "data_root", "ann_file"),
        ),
        input_size=_joined(*arguments("val_dataloader", "scale")),
        length=_joined(*arguments("train_cfg", "max_epochs", "max_iters")),
        batch_size=next(arguments("train_dataloader", "batch_size"), ""),
        seed=_joined(*arguments("randomness", "seed")),
    )


def _darknet(cfg: str) -> RunSettings:
    """Darknet saves no settings, but the kit puts the cfg beside the log, with the data's path in a comment."""

    def value(key: str) -> str:
        found = re.search(rf"^{key} *= *(.*)", cfg, re.MULTILINE)
        return found[1].strip() if found else ""

    return RunSettings(
        data=value("# data"),
        input_size=_joined(value("width"), value("height")),
        length=value("max_batches"),
        batch_size=value("batch"),
    )
