"""Whole datasets as they lie on people's disks."""

import pytest

import anchorviz as av
from tests.datasets import ROWS, SAMPLES, VOC_FILE, coco, picture, pixels, read, voc_object

BOX = "0 0.5 0.5 0.25 0.25\n"
CORNERS = "100,50,300,150"


def test_versions_of_the_labels_are_asked_about():
    files = {f"set/{name}/train/a.txt": BOX for name in ("labels", "labels_old")}
    with pytest.raises(av.InputError, match="exclude=") as asked:
        read(files)
    assert asked.value.options == ("labels", "labels_old")
    assert [len(read(files, exclude=answer).boxes) for answer in ("labels_old", [])] == [1, 2]
    assert len(read({f"labels_{split}/a.txt": BOX for split in ("train", "val")}).boxes) == 2


def test_predictions_and_copies_beside_the_labels_do_not_count():
    assert len(read({"labels/a.txt": BOX, "runs/detect/exp/labels/a.txt": BOX}).boxes) == 1
    truth = SAMPLES["mot"]["gt.txt"]
    files = {f"train/MOT17-02-{name}/gt/gt.txt": truth for name in ("DPM", "SDP")} | {"results/MOT17-02.txt": truth}
    assert (len(read(files).boxes), read(files).splits) == (4, ["train"])
    assert len(read({"instances_val2017.json": coco(ROWS[:1]), "stuff_val2017.json": coco(ROWS)}).boxes) == 1


def test_frames_of_many_videos_keep_their_own_sizes_and_splits():
    files = {f"yolo/v{i}/0.txt": BOX for i in range(300)} | {
        f"frames/v{i}/0.jpg": picture(i + 1, 9) for i in range(300)
    }
    for split, videos in (("train", range(200)), ("val", range(200, 300))):
        files[f"{split}/list.txt"] = "".join(f"/elsewhere/images/v{i}/0.jpg\n" for i in videos)
    images = read(files | {"data.yaml": "train: train/list.txt\nval: val/list.txt"}).images
    assert images["width"].tolist() == list(range(1, 301))
    assert images["split"].tolist() == ["train"] * 200 + ["val"] * 100


def test_a_mere_namesake_does_not_overrule_a_stated_size():
    labels = read({"day/a.xml": SAMPLES["voc"]["a.xml"], "night/a.jpg": picture(64, 48)})
    assert labels.images["width"].tolist() == [800]


@pytest.mark.parametrize(
    ("names", "splits"),
    [
        (["train/a.json", "dev/b.json"], ["train", "val"]),
        (["instances_train.json", "instances_extra.json"], ["", "train"]),
        (["train/a.json", "car/b.json", "bus/c.json", "crash_test/d.json"], ["", "test"]),
    ],
)
def test_splits_and_classes_called_train(names, splits):
    assert read({name: coco([(name, *ROWS[0][1:])]) for name in names}).splits == splits


def test_short_chinese_names_in_long_gbk_files():
    files = {f"{n}.xml": VOC_FILE.format(voc_object("安全帽", 0, 0, 9, 9) * n).encode("gbk") for n in range(1, 9)}
    assert read(files).classes == ["安全帽"]


@pytest.mark.parametrize(
    "text",
    [
        f"filename,width,height,class,bbox_x1,bbox_y1,bbox_x2,bbox_y2\na.jpg,800,400,car,{CORNERS}",
        f"filename,name,xmin,ymin,xmax,ymax\na.jpg,car,{CORNERS}",
        f"name,class,xmin,ymin,xmax,ymax\na.jpg,car,{CORNERS}",
        f"file,class,xmin,ymin,xmax,ymax\nb.jpg,car,0,0,0,0\na.jpg,car,0,0,0,0\n,car,{CORNERS}",
    ],
)
def test_tables_by_other_hands(text):
    labels = read({"a.csv": text})
    assert (pixels(labels), labels.boxes[["image", "label"]].values.tolist()) == ([[200, 100]], [["a.jpg", "car"]])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", f'class,xmin,ymin,xmax,ymax\n"pipe,{CORNERS}\n' + f"car,{CORNERS}\n" * 9, "line 2: a quote"),
        ("a.csv", f"file,width,height,class,l,t,r,b\na.jpg,800,400,car,{CORNERS}", "columns="),
        ("a.csv", f"file,width,height,l,t,r,b\na.jpg,800,400,{CORNERS}", "columns="),
        ("a.csv", "file,width,height,class\na.jpg,640,480,cat\nb.jpg,800,600,dog", "may be the image"),
        ("results.csv", "epoch,a,b,c,d\n0,.1,.1,.5,.5", "columns="),
        ("a.csv", "xmin (%),ymin (%),xmax (%),ymax (%)\n1,1,50,50", "percent"),
        ("a.txt", "0 .5 .5 .2 .3 .87 1", "could be polygons"),
        ("a.txt", "0 .5 .5 .7 .6 .4 .4 .6 .4 .5 .6\n" * 20, "could be polygons"),
    ],
)
def test_what_would_be_misread_is_not_read(name, text, message):
    with pytest.raises(av.InputError, match=message):
        read({name: text})


def test_coco_written_from_0_to_1():
    assert pixels(read({"a.json": coco([("a", 0, 0.1, 0.1, 0.25, 0.25)])})) == [[200, 100]]


def test_tables_joined_into_one_file():
    first = f"file,xmin,ymin,xmax,ymax\na.jpg,{CORNERS}\n"
    assert pixels(read({"a.csv": first + first.replace("a.jpg", "b.jpg")})) == [[200, 100]] * 2
    with pytest.raises(av.InputError, match="line 3: the header is repeated"):
        read({"a.csv": first + "file,xmin,xmax,ymin,ymax\nb.jpg,100,300,50,150\n"})
