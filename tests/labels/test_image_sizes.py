"""Which size an image's boxes are measured against, and which images have no labels."""

import pytest

import anchorviz as av
from anchorviz.labels import read_source
from anchorviz.labels.files.sources import from_uploads
from tests.datasets import ROWS, SAMPLES, VOC_FILE, H, W, coco, packed, picture, pixels, read, voc_object

RIGHT = sorted([w, h] for *_, w, h in ROWS)
STATE_A_SIZE = ["voc", "coco", "csv tensorflow", "cvat", "labelme", "label-studio", "supervisely", "sagemaker"]
BOX = "0 0.5 0.5 0.25 0.25\n"


def with_images(sample, image):
    folder = "ds/img/" if sample == "supervisely" else ""
    return SAMPLES[sample] | {f"{folder}{name}.jpg": image for name in "ab"}


@pytest.mark.parametrize(
    "image", [(W // 2, H // 2), (W * 2, H * 2), (W, H, "JPEG", 6)], ids=["shrunk", "enlarged", "exif"]
)
@pytest.mark.parametrize("sample", STATE_A_SIZE)
def test_pixel_boxes_belong_to_the_stated_size(sample, image):
    labels = read(with_images(sample, picture(*image)))
    assert (pixels(labels), len(labels.problems), labels.unlabelled_images) == (RIGHT, 0, ())


@pytest.mark.parametrize("in_browser", [False, True])
@pytest.mark.parametrize("sample", ["csv retinanet", "kitti", "visdrone", "createml", "via"])
def test_boxes_that_fit_only_the_stored_frame_are_not_cut(sample, in_browser):
    files = with_images(sample, picture(W, H, orientation=6))
    labels = read_source(from_uploads([packed(files)])) if in_browser else read(files)
    assert pixels(labels) == RIGHT


def test_without_exif_a_box_past_the_edge_is_cut():
    labels = read({"a.csv": "a.jpg,0,0,100,500,car", "a.jpg": picture(W, H)})
    assert pixels(labels) == [[100, H]]


@pytest.mark.parametrize("stated", [(1, 1), (H, W)])
def test_a_stated_size_that_the_boxes_do_not_fit_gives_way_to_the_image(stated):
    labels = read({"a.json": coco(ROWS, size=stated), "a.jpg": picture(W, H), "b.jpg": picture(W, H)})
    assert (pixels(labels), set(labels.images["size_from"])) == (RIGHT, {"image files"})


def test_boxes_from_0_to_1_follow_an_image_that_was_stretched():
    labels = read(with_images("ultralytics-ndjson", picture(64, 64)))
    assert av.input_sizes(labels, 640)[0].tolist() == [160, 160]


def test_names_with_url_escapes_find_their_images():
    labels = read(
        {
            "a.csv": "my%20a.jpg,0,0,9,9,x\n50%25.jpg,0,0,9,9,x",
            "my a.jpg": picture(20, 10),
            "50%25.jpg": picture(30, 10),
        }
    )
    assert (labels.images["width"].tolist(), labels.unlabelled_images) == ([20, 30], ())


@pytest.mark.parametrize("sample", ["yolo", "voc", "coco", "csv retinanet", "labelme", "crowdhuman"])
def test_images_without_a_label_file_are_counted(sample):
    labels = read(with_images(sample, picture(W, H)) | {"c.jpg": picture(W, H), "d.png": picture(9, 9, "PNG")})
    assert (labels.unlabelled_images, len(labels.images)) == (("c.jpg", "d.png"), 2)
    assert labels.notes == ("No label file covers 2 images, such as c.jpg.",)


def test_a_lost_folder_of_labels_is_noticed_despite_its_namesakes():
    files = {f"{split}/images/1.jpg": picture(8, 4) for split in ("train", "val")} | {"train/labels/1.txt": BOX}
    assert read(files).unlabelled_images == ("val/images/1.jpg",)


def test_masks_and_empty_label_files_are_no_lost_labels():
    files = {
        "Annotations/a.xml": VOC_FILE.format(voc_object("x", 0, 0, 9, 9)),
        "Annotations/b.xml": VOC_FILE.format(""),
    }
    files |= dict.fromkeys(["JPEGImages/a.jpg", "JPEGImages/b.jpg", "SegmentationClass/a.png"], picture(W, H))
    assert read(files).unlabelled_images == ()


@pytest.mark.parametrize(
    "sidecar", [{"image_sizes.csv": "filename,width,height\na.jpg,8,4\nc.jpg,8,4"}, {"train.txt": "a.jpg\nc.jpg"}]
)
def test_without_images_a_table_or_list_shows_what_is_lost(sidecar):
    assert read(SAMPLES["voc"] | sidecar).unlabelled_images == ("c.jpg",)
