"""RetinaNet and Faster R-CNN: the share of boxes at the foreground threshold, and the time against YOLOv5's."""

import time
from pathlib import Path

import anchorviz as av

DETECTORS = ("torchvision-retinanet", "torchvision-faster-rcnn")


def table(sets: dict[Path, dict]) -> list[list[str]]:
    rows = [["Set", "RetinaNet, share", "Mean IoU", "Time", "Faster R-CNN, share", "Mean IoU", "Time"]]
    for path, entry in sets.items():
        try:
            labels = av.read_labels(path, columns=entry.get("columns"))
            _, baseline = _timed(labels, "yolov5", entry)
        except av.InputError as error:
            print(f"{path.name} is left out: {error}")
            continue
        rows.append([path.stem])
        for detector in DETECTORS:
            result, seconds = _timed(labels, detector, entry)
            before, after = result.stock_fit, result.fit
            rows[-1] += [
                f"{before.best_possible_recall:.1%} to {after.best_possible_recall:.1%}",
                f"{before.mean_iou:.2f} to {after.mean_iou:.2f}",
                f"{seconds / baseline:.1f}",
            ]
    return rows


def _timed(labels: av.Labels, detector: str, entry: dict) -> tuple[av.Result, float]:
    start = time.process_time()
    result = av.analyze(labels, detector, image_size=entry.get("image_size"), splits=labels.splits)
    return result, time.process_time() - start
