import subprocess
import sys

import pytest

import anchorviz as av
from anchorviz.analysis.boxes.selection import select_for_learning
from anchorviz.analysis.settings.resolver import resolve
from anchorviz.labels.examples import EXAMPLES
from tests.datasets import SAMPLES, coco, read

NORMALISED = {"a.txt": f"0 0.5 0.5 {108 / 1920} {108 / 1080}"}
PIXELS = {"a.csv": "xmin,ymin,xmax,ymax\n0,0,108,108"}
STATED = {"a.json": coco([("a", 0, 0, 0, 108, 108)], size=(1920, 1080))}


@pytest.mark.parametrize("files", [NORMALISED, PIXELS, STATED])
@pytest.mark.parametrize(
    ("options", "size"),
    [
        ({}, [36, 36]),
        ({"resize": "stretch"}, [36, 64]),
        ({"input_size": (640, 180)}, [18, 18]),
        ({"tile": 320}, [216, 216]),
        ({"tile": 64}, [640, 640]),
    ],
)
def test_scaling_by_hand(files, options, size):
    assert av.input_sizes(read(files), image_size=(1920, 1080), **options).tolist() == [size]


def test_the_image_size_is_asked_only_when_the_answer_depends_on_it():
    assert av.input_sizes(read(NORMALISED), resize="stretch").tolist() == [[36, 64]]
    assert av.input_sizes(read(PIXELS), tile=640).tolist() == [[108, 108]]
    for files, options in ((NORMALISED, {}), (PIXELS, {"resize": "stretch"}), (NORMALISED, {"tile": 640})):
        with pytest.raises(av.InputError, match="image_size"):
            av.input_sizes(read(files), **options)


def test_a_given_size_serves_only_images_of_unknown_size():
    labels = read(SAMPLES["yolo"] | {"image_sizes.csv": "Filename;Width;Height\na.jpg;800;400\n"})
    assert av.input_sizes(labels, 800, image_size=(100, 100)).tolist() == [[200, 100], [40, 80], [60, 300], [120, 100]]


def test_boxes_are_clipped_to_a_given_size_unless_it_cannot_be_right():
    assert av.input_sizes(read(PIXELS), 100, image_size=(100, 50)).tolist() == [[100, 50]]
    with pytest.raises(av.InputError, match="that size is wrong"):
        av.input_sizes(read(SAMPLES["kitti"]), image_size=(300, 300))


@pytest.mark.parametrize("options", [{"input_size": 0}, {"image_size": (1, 2, 3)}, {"resize": "crop"}, {"tile": "x"}])
def test_bad_options_are_refused(options):
    with pytest.raises(av.InputError, match=next(iter(options))):
        av.input_sizes(read(STATED), **options)


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_keep_to_their_ranges(name):
    spec, labels = EXAMPLES[name], av.example(name)
    sizes = av.input_sizes(labels)
    aspects = sizes[:, 0] / sizes[:, 1]
    assert (set(labels.classes), len(sizes), len(labels.problems)) == (set(spec.classes), 3000, 0)
    assert spec.sides[0] <= sizes.min() < sizes.max() <= spec.sides[1]
    assert spec.aspects[0] <= aspects.min() < aspects.max() <= spec.aspects[1]


def test_the_api_imports_without_streamlit():
    code = "import sys, anchorviz; print('streamlit' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("options", "centre"),
    [
        ({}, [100, 140 + 50]),  # a third of the size, under 140 pixels of padding
        ({"resize": "stretch"}, [100, 150 * 640 / 1080]),
        ({"tile": 320}, [600, 300]),
    ],
)
@pytest.mark.parametrize(
    "files",
    [
        {"a.txt": f"0 {300 / 1920} {150 / 1080} {120 / 1920} {60 / 1080}"},
        {"a.json": coco([("a", 0, 240, 120, 120, 60)], size=(1920, 1080))},
    ],
)
def test_positions_by_hand(files, options, centre):
    plan = resolve(dict(image_size=(1920, 1080), **options))
    assert select_for_learning(read(files), plan).centres.tolist() == [pytest.approx(centre)]
