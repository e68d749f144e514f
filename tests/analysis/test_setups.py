import numpy as np
import pandas as pd
import pytest

import anchorviz as av
from anchorviz.report import setups as words
from tests.datasets import cloud, coco, labels_of, read


def labels_in(size, boxes):
    return read({"a.json": coco([("a", 0, *box) for box in boxes], size=size)})


def row(table, input_size, tile=None, detector="yolov5"):
    same_tile = table["tile"].isna() if tile is None else table["tile"].eq(tile).fillna(False)
    (found,) = table[(table["input_size"] == input_size) & same_tile & (table["detector"] == detector)].itertuples()
    return found


def test_a_case_worked_by_hand():
    # Tiles of 640 start at 0, 512, 1024 and 1280 across, and at 0 and 440 down.
    boxes = [(0, 0, 6, 6), (500, 0, 150, 30), (520, 0, 150, 30), (1270, 500, 400, 300), (1280, 440, 640, 640)]
    table = av.setups(labels_in((1920, 1080), boxes))
    whole, tiled = row(table, 640), row(table, 640, 640)
    assert (whole.in_use, whole.cost, whole.tiny_share, whole.under_cell_share) == (True, 1, 0.2, 0.2)
    assert whole.unmatched_share == pytest.approx(0.2)
    assert (tiled.tiles, tiled.cost, tiled.tiny_share, tiled.cut_share) == (8, 8, 0, 0.4)
    assert row(table, 640, 640, "yolov5-p2").under_cell_share == 0
    assert row(table, 1280).cost == 4
    assert table[table["recommended"]].index.tolist() == [row(table, 640, 1280).Index]  # two tiles; 960 costs 2.25
    assert table["cost"].is_monotonic_increasing
    assert not any("iou" in column for column in table)


@pytest.mark.parametrize("detector", av.DETECTORS)
def test_each_row_is_what_analyze_finds(detector):
    labels = labels_of(cloud(60, (6, 9), 0.6))
    table = av.setups(labels, detector=detector)
    assert table["in_use"].sum() == 1
    for each in table.iloc[[0, -1]].itertuples():
        result = av.analyze(
            labels, each.detector, input_size=each.input_shape, max_size=each.max_size, tile=each.tile_shape
        )
        assert each.tiny_share == (result.boxes.sizes.min(axis=1) < 3).mean()
        assert each.unmatched_share == 1 - result.current.matched.mean()


def test_heads_are_those_of_the_family_unless_the_model_is_the_user_s_own():
    labels = labels_of(cloud(50))
    assert set(av.setups(labels)["detector"]) == {"yolov5", "yolov5-p2", "yolov5-p6"}
    assert 416 not in av.setups(labels).query("detector == 'yolov5-p6'")["input_size"].array
    assert set(av.setups(labels, current=av.parse_current("9,9, 20,20, 50,50"))["detector"]) == {"yolov5"}


def test_an_input_keeps_its_shape():
    table = av.setups(labels_of(cloud(50)), "yolov3", input_size=(640, 320))
    assert row(table, 1280, detector="yolov3").input_shape == (1280, 640)


def test_the_detector_s_own_input_size_is_always_a_row():
    assert 608 in av.setups(labels_of(cloud(50)), "yolov4", input_size=320)["input_size"].tolist()


def test_no_setup_is_recommended_if_none_is_enough():
    table = av.setups(labels_in((1000, 1000), [(0, 0, 0.2, 50), (9, 9, 50, 50)]))
    assert not table["recommended"].any()
    assert "No setup here" in words.advice(table)


def test_unknown_image_sizes_are_asked_for_or_leave_rows_out():
    labels = read({"a.txt": "0 .5 .5 .1 .1\n"})
    with pytest.raises(av.InputError, match="image_size"):
        av.setups(labels)
    assert av.setups(labels, "yolov3")["tile"].isna().all()
    in_pixels = read({"a.csv": "xmin,ymin,xmax,ymax\n0,0,20,30\n"})
    (only,) = av.setups(in_pixels, "yolov3", tile=640).itertuples()
    assert (only.in_use, only.cost) == (True, 1)


def test_without_positions_the_cut_share_is_unknown():
    table = av.setups(read({"a.csv": "width,height\n20,30\n"}), image_size=(2000, 1000))
    assert np.isnan(row(table, 640, 640).cut_share)


def test_visdrone(real):
    table = av.setups(real("datasets/visdrone_train_yolo.zip"))
    assert [round(row(table, side).tiny_share, 3) for side in (640, 1280)] == [0.083, 0.009]
    best = table[table["recommended"]].iloc[0]
    assert (best["input_size"], pd.isna(best["tile"]), best["detector"]) == (1280, True, "yolov5")
