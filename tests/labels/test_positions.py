"""Where each format puts a box. Every file here was worked out by hand, and shares no code with the readers."""

import pytest

from tests.datasets import corners, read

# In an 800x400 image: left 100, top 50, right 300, bottom 150; so the centre is 200, 100 and the size 200x100.
ONE_BOX = {
    "yolo": {"a.txt": "0 0.25 0.25 0.25 0.25"},
    "yolo polygon": {"a.txt": "0 0.125 0.25 0.25 0.125 0.375 0.375"},
    "yolo pose": {"a.txt": "0 0.25 0.25 0.25 0.25 0.2 0.2 2"},
    "voc": {
        "a.xml": "<annotation><object><bndbox><ymax>150</ymax><xmin>100</xmin><xmax>300</xmax><ymin>50</ymin></bndbox>"
        "<name>a</name></object></annotation>"
    },
    "coco": {"a.json": {"images": [{"id": 1}], "annotations": [{"image_id": 1, "bbox": [100, 50, 200, 100]}]}},
    "csv corners": {"a.csv": "xmin,ymin,xmax,ymax\n100,50,300,150"},
    "csv corner and size": {"a.csv": "left,top,w,h\n100,50,200,100"},
    "csv centre": {"a.csv": "cx,cy,w,h\n200,100,200,100"},
    "csv open-images": {"a.csv": "ImageID,XMin,XMax,YMin,YMax\na,0.125,0.375,0.125,0.375"},
    "csv retinanet": {"a.csv": "a.jpg,100,50,300,150,car"},
    "keras": {"a.txt": "a.jpg 100,50,300,150,0"},
    "kitti": {"a.txt": "Car 0 0 -1 100 50 300 150 1 2 3 4 5 6 0.5"},
    "visdrone": {"a.txt": "100,50,200,100,1,4,0,0"},
    "dota": {"a.txt": "110 50 300 60 290 150 100 140 plane 0"},
    "mot": {"gt.txt": "1,7,100,50,200,100,1,1,1"},
    "cvat box": {"a.xml": '<annotations><image><box xtl="100" ytl="50" xbr="300" ybr="150"/></image></annotations>'},
    "cvat ellipse": {
        "a.xml": '<annotations><image><ellipse cx="200" cy="100" rx="100" ry="50"/></image></annotations>'
    },
    "cvat polygon": {"a.xml": '<annotations><image><polygon points="100,60;300,50;200,150"/></image></annotations>'},
    "cvat mask": {
        "a.xml": '<annotations><image><mask left="100" top="50" width="200" height="100"/></image></annotations>'
    },
    "labelme": {"a.json": {"shapes": [{"shape_type": "rectangle", "points": [[300, 50], [100, 150]]}]}},
    "label-studio": {
        "a.json": {
            "data": {"image": "a.jpg"},
            "annotations": [{"result": [{"value": {"x": 12.5, "y": 12.5, "width": 25, "height": 25}}]}],
        }
    },
    "createml": {
        "a.json": [
            {"image": "a.jpg", "annotations": [{"coordinates": {"x": 200, "y": 100, "width": 200, "height": 100}}]}
        ]
    },
    "wider-face": {"gt.txt": "a/b.jpg\n1\n100 50 200 100 0 0 0 0 0 0"},
    "bdd100k": {"a.json": [{"name": "a", "labels": [{"box2d": {"x1": 100, "y1": 50, "x2": 300, "y2": 150}}]}]},
    "crowdhuman": {"a.odgt": {"ID": "a", "gtboxes": [{"fbox": [100, 50, 200, 100], "vbox": [1, 1, 9, 9]}]}},
    "via": {
        "a.json": {
            "a": {
                "filename": "a.jpg",
                "regions": [{"shape_attributes": {"name": "rect", "x": 100, "y": 50, "width": 200, "height": 100}}],
            }
        }
    },
    "via-csv": {
        "a.csv": "#filename,region_shape_attributes\n"
        'a.jpg,"{""name"":""ellipse"",""cx"":200,""cy"":100,""rx"":100,""ry"":50}"'
    },
    "supervisely": {
        "a.json": {"size": {}, "objects": [{"classTitle": "a", "points": {"exterior": [[100, 50], [299, 149]]}}]}
    },
    "sagemaker": {
        "a.manifest": {
            "source-ref": "a.jpg",
            "j": {"image_size": [], "annotations": [{"top": 50, "left": 100, "height": 100, "width": 200}]},
        }
    },
    "edge-impulse": {
        "bounding_boxes.labels": {
            "version": 1,
            "boundingBoxes": {"a.jpg": [{"x": 100, "y": 50, "width": 200, "height": 100}]},
        }
    },
    "ultralytics-ndjson": {
        "a.ndjson": {"type": "image", "file": "a.jpg", "annotations": {"boxes": [[0, 0.25, 0.25, 0.25, 0.25]]}}
    },
}


@pytest.mark.parametrize("name", ONE_BOX)
def test_the_box_is_where_its_file_puts_it(name):
    labels = read(ONE_BOX[name])
    assert (labels.format, corners(labels)) == (name.split()[0], [[100, 50, 300, 150]])


@pytest.mark.parametrize(
    ("columns", "row"),
    [
        ("xmin ymin xmax ymax", "100 50 300 150"),
        ("xmin ymin w h", "100 50 200 100"),
        ("cx cy w h", "200 100 200 100"),
        ("image xywh", "a,100 50 200 100"),
        ("image xyxy", "a,100 50 300 150"),
        ("image cxcywh", "a,200 100 200 100"),
    ],
)
def test_columns_as_the_user_names_them(columns, row):
    assert corners(read({"a.txt": row}, columns=columns)) == [[100, 50, 300, 150]]


def test_hugging_face_gives_the_corner_and_the_size():
    labels = read({"a.jsonl": {"file_name": "a.jpg", "objects": {"bbox": [[300, 50, 200, 100]]}}})
    assert (labels.format, corners(labels)) == ("hugging-face", [[300, 50, 500, 150]])


def test_a_labelme_circle_lies_around_its_first_point():
    labels = read({"a.json": {"shapes": [{"shape_type": "circle", "points": [[200, 100], [230, 140]]}]}})
    assert corners(labels) == [[150, 50, 250, 150]]
