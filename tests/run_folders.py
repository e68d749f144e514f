"""Folders of finished training runs, with made-up scores."""

import yaml

from tests.checkpoints import checkpoint_bytes

COLUMNS = ("epoch", "train/box_loss", "metrics/mAP_0.5", "metrics/mAP_0.5:0.95", "val/box_loss", "x/lr0")


def yolov5_run(folder, best=0.3, *, done=10, rows=None, **options):
    """The mAP@0.5:0.95 rises to `best` in the epoch before the last. `options` go into opt.yaml."""
    folder.mkdir(parents=True)
    scores = [best * (epoch + 1) / (done - 1) for epoch in range(done - 1)] + [best * 0.9]
    table = [COLUMNS, *((epoch, 0.1, round(s * 1.5, 6), round(s, 6), 0.1, 0.01) for epoch, s in enumerate(scores))]
    (folder / "results.csv").write_text("".join(",".join(f"{cell:>20}" for cell in row) + "\n" for row in table))
    settings = {"data": "data.yaml", "imgsz": 640, "epochs": 10, "batch_size": 16, "seed": 0} | options
    (folder / "opt.yaml").write_text(yaml.safe_dump(settings))
    if rows:
        (folder / "weights").mkdir()
        (folder / "weights" / "best.pt").write_bytes(checkpoint_bytes(rows))
    return folder
