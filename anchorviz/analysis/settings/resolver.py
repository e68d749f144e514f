"""What the settings come to: the model that is trained, and the task for its search."""

from dataclasses import dataclass, replace
from typing import Any

from anchorviz.analysis.settings.kinds import Strides
from anchorviz.analysis.settings.table import SETTINGS, Preset, Settings
from anchorviz.core.augmentation import Augmentation
from anchorviz.core.kmeans.climb import MAX_K
from anchorviz.core.search import Task
from anchorviz.errors import InputError
from anchorviz.trainers import DEFAULT_DETECTOR, DETECTORS
from anchorviz.trainers.config import ModelConfig
from anchorviz.trainers.detector import Detector


@dataclass(frozen=True)
class Plan:
    settings: Settings
    """With nothing left to the config or the detector."""
    model: Detector
    """The detector, with the user's input size, strides and current anchors in place of its own."""
    task: Task


def chosen_detector(settings: Settings) -> Detector:
    return DETECTORS[settings.detector or settings.config.detector or DEFAULT_DETECTOR]


def preset_of(settings: Settings) -> Preset:
    config, chosen = settings.config, chosen_detector(settings)
    detector = chosen.trainer.preset_for(chosen, settings.k or len(config.anchors))
    return Preset(detector, config, len(settings.strides or ()) or config.maps or len(detector.strides))


def fallbacks(settings: Settings) -> dict[str, Any]:
    """For each setting that the config or the detector can decide, what they say. This checks nothing."""
    preset = preset_of(settings)
    return {
        name: setting.fallback(preset)
        for name, setting in SETTINGS.items()
        if setting.fallback and setting.applies(preset.detector)
    }


def make_plan(given: Settings) -> Plan:
    """Raises InputError for settings that do not go together."""
    preset, config = preset_of(given).detector, given.config
    _check_config(config, preset)
    _check_applies(given, preset)
    left_open = {name: value for name, value in fallbacks(given).items() if getattr(given, name) is None}
    settings = replace(given, strides=_strides(given, preset), **left_open)
    assert settings.strides and settings.input_size and settings.resize

    model = replace(
        preset,
        layout=preset.trainer.current_layout(config, preset, settings.strides),
        input_size=settings.input_size,
        max_size=settings.max_size,
        resize=settings.resize,
        augmentation=_augmentation(settings, preset.augmentation),
        rule=config.rule or preset.rule,
        max_boxes=config.max_boxes or preset.max_boxes,
    )
    model.trainer.check_model(model)
    k = settings.k or len(model.layout)
    model.trainer.check_k(model, k)
    _check_choices(settings, model)
    task = Task(
        current=model.layout,
        rule=model.rule,
        augmentation=model.augmentation,
        input_size=model.input_size,
        decimals=model.trainer.decimals,
        valid_ks=valid_ks(model),
        k=k,
        ratio_count=settings.ratio_count or 0,
        method=settings.method,
        seed=settings.seed,
        masks=settings.masks or model.rule.default_masks,
        guard=settings.guard,
        augment=settings.augment,
    )
    return Plan(settings, model, task)


def valid_ks(model: Detector) -> tuple[int, ...]:
    """Every K that the trainer takes on the model's strides."""

    def is_valid(k: int) -> bool:
        try:
            model.trainer.check_k(model.trainer.preset_for(model, k), k)
        except InputError:
            return False
        return True

    return tuple(filter(is_valid, range(1, MAX_K + 1)))


def _strides(settings: Settings, preset: Detector) -> tuple[int, ...]:
    config = settings.config
    strides = settings.strides or config.strides
    if strides is None:
        if config.detector is None and config.maps in (0, len(preset.strides)):
            return preset.strides
        usual = [tuple(first << i for i in range(config.maps)) for first in (8, 4, 16)]
        raise InputError(
            f"This config has {config.maps} feature maps, but their strides cannot be inferred.",
            hint=f"Give them, finest first, such as strides={usual[0]} or {usual[1]}.",
            argument="strides",
            options=[", ".join(map(str, option)) for option in usual],
        )
    if config.maps not in (0, len(strides)):
        raise InputError(
            f"The current anchors are on {config.maps} feature maps, but there are {len(strides)} strides."
        )
    return Strides().check("strides", strides)


def _augmentation(settings: Settings, preset: Augmentation) -> Augmentation:
    assert settings.scale_range
    jitter = preset.jitter and replace(preset.jitter, amount=settings.jitter or 0)
    return replace(preset, scale_range=settings.scale_range, jitter=jitter)


def _check_applies(given: Settings, preset: Detector) -> None:
    """Asking for what the detector does not have is refused. Switching such a thing off is harmless."""
    defaults = Settings()
    for name, setting in SETTINGS.items():
        value = getattr(given, name)
        if not setting.applies(preset) and value != getattr(defaults, name) and value:
            raise InputError(f"{preset.title} has no use for {name}. Leave it out.")


def _check_config(config: ModelConfig, preset: Detector) -> None:
    if config.detector:
        own = DETECTORS[config.detector]
        if (own.architecture or own.trainer.name) != (preset.architecture or preset.trainer.name):
            raise InputError(
                f"This config is for {own.title}, but the detector is {preset.title}. Choose {own.title} again, or "
                "remove the config from the current anchors."
            )
    preset.trainer.check_config(config, preset)


def _check_choices(settings: Settings, model: Detector) -> None:
    for name, setting in SETTINGS.items():
        value = getattr(settings, name)
        if setting.choices and setting.applies(model) and value not in (choices := setting.choices(model)):
            raise InputError(
                f"{model.title} on strides {', '.join(map(str, model.strides))} does not take {name}={value!r}. "
                f"It takes {' or '.join(map(repr, choices))}."
            )
