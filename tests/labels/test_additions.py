import pytest

import anchorviz as av
from anchorviz.labels import is_addition
from anchorviz.labels.files.sources import from_uploads
from tests.datasets import SAMPLES, picture, read
from tests.model_files import model_yaml

SIZES = "filename,width,height\na.jpg,800,400\n"


@pytest.mark.parametrize(
    ("files", "right"),
    [
        ({"image_sizes.csv": SIZES}, True),
        ({"data.yaml": "names: [car]\n"}, True),
        ({"classes.txt": "car\nvan\n", "image_sizes.csv": SIZES}, True),
        ({"image_sizes.csv": SIZES} | SAMPLES["yolo"], False),
        (SAMPLES["csv sizes"], False),
        (SAMPLES["coco"], False),
        ({"model.yaml": model_yaml()}, False),
        ({"letter.txt": "Dear reader\n"}, False),
        ({"cut.zip": "PK"}, False),
    ],
)
def test_only_sidecars_are_an_addition(files, right):
    assert is_addition(from_uploads([(name, text.encode()) for name, text in files.items()])) is right


def test_an_image_names_its_file():
    labels = read(SAMPLES["yolo"] | {"images/a.png": picture(800, 400, "PNG")})
    assert labels.images["image_file"].tolist() == ["images/a.png", ""]


def test_public_notes_hold_no_names():
    more = {"secret.yaml": "names: [a\n", "secret.png": picture(8, 4, "PNG"), "secret.csv": "1,2,3\n4,5,6\n"}
    labels = read(SAMPLES["voc"] | more)
    assert sum("secret" in note for note in labels.notes) == len(labels.public_notes) == 3
    assert "secret" not in " ".join(labels.public_notes)


def test_only_an_example_is_synthetic():
    assert (av.example("everyday").synthetic, read(SAMPLES["voc"]).synthetic) == (True, False)
