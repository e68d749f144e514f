"""One small dataset, written in every format."""

import json

W, H = 800, 400
NAMES = ["car", "van"]
# Class, left, top, width and height.
BOXES = {"a": [(0, 100, 50, 200, 100), (1, 400, 200, 40, 80)], "b": [(1, 20, 30, 60, 150), (0, 500, 100, 120, 50)]}
ROWS = [(image, *box) for image, boxes in BOXES.items() for box in boxes]
NASTY = ["<b>x</b>", "![a](b)", "=1+1", "two\nlines", "行人", "</script><i>y</i>"]


def per_image(suffix, row, wrap="{}"):
    return {f"{name}.{suffix}": wrap.format("".join(row(*box) for box in boxes)) for name, boxes in BOXES.items()}


def table(header, row):
    return header + "".join(row(f"{name}.jpg", *box) + "\n" for name, *box in ROWS)


def voc_object(name, x, y, w, h, more=""):
    corners = f"<xmin>{x}</xmin><ymin>{y}</ymin><xmax>{x + w}</xmax><ymax>{y + h}</ymax>"
    return f"<object>{more}<name>{name}</name><bndbox>{corners}</bndbox></object>\n"


def coco(rows, names=NAMES, size=(W, H)):
    """`rows` are (image, class, left, top, width, height)."""
    return {
        "images": [
            {"id": name, "file_name": f"{name}.jpg", "width": size[0], "height": size[1]}
            for name in dict.fromkeys(row[0] for row in rows)
        ],
        "annotations": [{"image_id": name, "category_id": c, "bbox": box} for name, c, *box in rows],
        "categories": [{"id": i, "name": name} for i, name in enumerate(names)],
    }


def yolo_box(c, x, y, w, h):
    return f"{c} {(x + w / 2) / W} {(y + h / 2) / H} {w / W} {h / H}"


def studio_region(c, x, y, w, h, **more):
    value = {"x": x / W * 100, "y": y / H * 100, "width": w / W * 100, "height": h / H * 100}
    return {"original_width": W, "original_height": H, "value": value | {"rectanglelabels": [NAMES[c]]} | more}


VOC_FILE = f"<annotation>\n<size><width>{W}</width><height>{H}</height></size>\n{{}}</annotation>\n"
SAMPLES = {
    "yolo": per_image("txt", lambda *box: yolo_box(*box) + "\n"),
    "yolo polygons": per_image(
        "txt", lambda c, x, y, w, h: f"{c} {x / W} {y / H} {(x + w) / W} {(y + 9) / H} {(x + 9) / W} {(y + h) / H}\n"
    ),
    "yolo pose": per_image("txt", lambda *box: yolo_box(*box) + " 0.9 0.9 2 0 0 0\n"),
    "voc": per_image("xml", lambda c, *box: voc_object(NAMES[c], *box), VOC_FILE),
    "coco": {"set.json": json.dumps(coco(ROWS), indent=1)},
    "csv tensorflow": {
        "set.csv": table(
            "filename,width,height,class,xmin,ymin,xmax,ymax\n",
            lambda n, c, x, y, w, h: f"{n},{W},{H},{NAMES[c]},{x},{y},{x + w},{y + h}",
        )
    },
    "csv open-images": {
        "set.csv": table(
            "ImageID,LabelName,Confidence,XMin,XMax,YMin,YMax\n",
            lambda n, c, x, y, w, h: f"{n},{NAMES[c]},1,{x / W},{(x + w) / W},{y / H},{(y + h) / H}",
        )
    },
    "csv corners": {"set.csv": table("xmin,ymin,xmax,ymax\n", lambda n, c, x, y, w, h: f"{x},{y},{x + w},{y + h}")},
    "csv sizes": {"set.csv": table("width,height\n", lambda n, c, x, y, w, h: f"{w},{h}")},
    "csv retinanet": {"set.csv": table("", lambda n, c, x, y, w, h: f"{n},{x},{y},{x + w},{y + h},{NAMES[c]}")},
    "keras": {
        "set.txt": "".join(
            f"C:\\my data\\{name}.jpg {' '.join(f'{x},{y},{x + w},{y + h},{c}' for c, x, y, w, h in boxes)}\n"
            for name, boxes in BOXES.items()
        )
    },
    "kitti": per_image("txt", lambda c, x, y, w, h: f"{NAMES[c]} 0.0 0 -1.5 {x} {y} {x + w} {y + h} 1 1 3 2 1 9 0.1\n"),
    "visdrone": per_image("txt", lambda c, x, y, w, h: f"{x},{y},{w},{h},1,{c + 4},0,1,\n"),
    "dota": per_image(
        "txt",
        lambda c, x, y, w, h: f"{x + 9} {y} {x + w} {y + 9} {x + w - 9} {y + h} {x} {y + h - 9} {NAMES[c]} 0\n",
        "imagesource:somewhere\ngsd:null\n{}",
    ),
    "mot": {"gt.txt": table("", lambda n, c, x, y, w, h: f"{'ab'.index(n[0]) + 1},{c + 1},{x},{y},{w},{h},1,1,0.5")},
    "cvat": {
        "set.xml": "<annotations>\n{}</annotations>\n".format(
            "".join(
                f'<image name="{name}.jpg" width="{W}" height="{H}">\n'
                + "".join(
                    f'<box label="{NAMES[c]}" xtl="{x}" ytl="{y}" xbr="{x + w}" ybr="{y + h}"/>\n'
                    for c, x, y, w, h in boxes
                )
                + "</image>\n"
                for name, boxes in BOXES.items()
            )
        )
    },
    "labelme": {
        f"{name}.json": json.dumps(
            {
                "imageWidth": W,
                "imageHeight": H,
                "imageData": "QUJD" * 20,
                "shapes": [
                    {"label": NAMES[c], "shape_type": "rectangle", "points": [[x + w, y], [x, y + h]]}
                    for c, x, y, w, h in boxes
                ],
            }
        )
        for name, boxes in BOXES.items()
    },
    "label-studio": {
        "set.json": json.dumps(
            [
                {"data": {"image": f"/{name}.jpg"}, "annotations": [{"result": [studio_region(*box) for box in boxes]}]}
                for name, boxes in BOXES.items()
            ]
        )
    },
    "createml": {
        "set.json": json.dumps(
            [
                {
                    "image": f"{name}.jpg",
                    "annotations": [
                        {"label": NAMES[c], "coordinates": {"x": x + w / 2, "y": y + h / 2, "width": w, "height": h}}
                        for c, x, y, w, h in boxes
                    ],
                }
                for name, boxes in BOXES.items()
            ]
        )
    },
}


def records(record, item):
    """A record for each image, from its file name and an item for each of its boxes."""
    return [record(f"{name}.jpg", [item(*box) for box in boxes]) for name, boxes in BOXES.items()]


def json_lines(items):
    return "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in items)


def via_region(c, x, y, w, h):
    shape = {"name": "rect", "x": x, "y": y, "width": w, "height": h}
    return {"shape_attributes": shape, "region_attributes": {"note": "", "class": NAMES[c]}}


def via_row(name, *box):
    cells = (json.dumps(part, separators=(",", ":")).replace('"', '""') for part in via_region(*box).values())
    return '{},9,"{{}}",2,0,"{}","{}"'.format(name, *cells)


def supervisely_file(name, objects):
    return f"ds/ann/{name}.json", json.dumps({"tags": [], "size": {"height": H, "width": W}, "objects": objects})


def sagemaker_record(name, boxes):
    return {
        "source-ref": f"s3://bucket/{name}",
        "job": {"image_size": [{"width": W, "height": H, "depth": 3}], "annotations": boxes},
        "job-metadata": {"class-map": dict(enumerate(NAMES)), "objects": [{"confidence": 0.09}] * len(boxes)},
    }


SAMPLES |= {
    "wider-face": {
        "gt.txt": "".join(
            records(
                lambda name, rows: f"0--Fair/{name}\n{len(rows)}\n{''.join(rows)}",
                lambda c, x, y, w, h: f"{x} {y} {w} {h} 2 0 1 0 0 0 \n",
            )
        )
    },
    "bdd100k": {
        "set.json": json.dumps(
            records(
                lambda name, labels: {"name": name, "labels": labels},
                lambda c, x, y, w, h: {"category": NAMES[c], "box2d": {"x1": x, "y1": y, "x2": x + w, "y2": y + h}},
            )
        )
    },
    "crowdhuman": {
        "set.odgt": json_lines(
            records(
                lambda name, boxes: {"ID": name.removesuffix(".jpg"), "gtboxes": boxes},
                lambda c, *box: {"tag": "person", "fbox": box, "vbox": [0, 0, 9, 9], "extra": {"occ": 1}},
            )
        )
    },
    "via": {
        "set.json": json.dumps(
            dict(records(lambda name, regions: (f"{name}9", {"filename": name, "regions": regions}), via_region))
        )
    },
    "via-csv": {
        "set.csv": table(
            "filename,file_size,file_attributes,region_count,region_id,region_shape_attributes,region_attributes\n",
            via_row,
        )
    },
    "supervisely": dict(
        records(
            supervisely_file,
            lambda c, x, y, w, h: {
                "classTitle": NAMES[c],
                "geometryType": "rectangle",
                "points": {"exterior": [[x, y], [x + w - 1, y + h - 1]], "interior": []},
            },
        )
    ),
    "sagemaker": {
        "output.manifest": json_lines(
            records(
                sagemaker_record, lambda c, x, y, w, h: {"class_id": c, "left": x, "top": y, "width": w, "height": h}
            )
        )
    },
    "edge-impulse": {
        "info.labels": json.dumps(
            {
                "version": 1,
                "files": records(
                    lambda name, boxes: {"path": name, "category": "training", "boundingBoxes": boxes},
                    lambda c, x, y, w, h: {"label": NAMES[c], "x": x, "y": y, "width": w, "height": h},
                ),
            }
        )
    },
    "hugging-face": {
        "metadata.jsonl": json_lines(
            records(
                lambda name, rows: {
                    "file_name": name,
                    "objects": {"bbox": [row[1:] for row in rows], "categories": [NAMES[row[0]] for row in rows]},
                },
                lambda *row: row,
            )
        )
    },
    "ultralytics-ndjson": {
        "set.ndjson": json_lines(
            [
                {"type": "dataset", "task": "detect", "class_names": dict(enumerate(NAMES))},
                *records(
                    lambda name, rows: {
                        "type": "image",
                        "file": name,
                        "width": W,
                        "height": H,
                        "annotations": {"boxes": rows},
                    },
                    lambda c, x, y, w, h: [c, (x + w / 2) / W, (y + h / 2) / H, w / W, h / H],
                ),
            ]
        )
    },
}
