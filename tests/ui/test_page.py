"""The page's states, without a browser."""

import json
import tomllib
from pathlib import Path

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import anchorviz as av
from anchorviz.core.kmeans import classic, refined
from anchorviz.ui import options, page, pictures, request
from tests.datasets import cloud, coco_of, picture, zipped
from tests.model_files import DARKNET, FOUR_ROWS, model_yaml

ROOT = Path(__file__).parents[2]
TABS = list(page._VIEWS)


def start(name=None, content="", **query):
    app = AppTest.from_file(ROOT / "streamlit_app.py", default_timeout=60)
    app.query_params.update(query)
    app.run()
    if name:
        upload(app, name, content)
    return app


def upload(app, name, content):
    """As the picker sends it."""
    pick = app.session_state["session"].last_pick + 1
    data = content.encode() if isinstance(content, str) else content
    app.file_uploader(key="upload").set_value([(f"{pick}-1-{name}", data, "application/octet-stream")]).run()


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()


def field(app, label):
    return next(each for each in app.sidebar if getattr(each, "label", None) == label)


def words(app):
    return " ".join(element.proto.body for element in app.get("html"))


def open_tabs(app):
    """The size of each tab's charts."""
    sizes = {}
    for tab in TABS:
        app.session_state["session"].open_tabs["views"] = tab
        assert not app.run().exception
        specs = [chart.proto.spec for chart in app.get("plotly_chart")]
        assert all(json.loads(spec)["data"] for spec in specs)
        sizes[tab] = sum(map(len, specs))
    assert sum(map(bool, sizes.values())) == 6
    return sizes


@pytest.mark.parametrize(
    ("sizes", "query"),
    [
        ([(5, 5), (9, 9), (30, 30)], {"k": "3"}),
        ([(20, 20)] * 200, {"augment": "true"}),
        ([(w, 20) for w in range(5, 300)], {"detector": "yolov3", "masks": "even", "method": "classic"}),
        (np.vstack([cloud(300, (0.8, 0.8), 0.5), [(640, 640)]]), {"k": "3"}),
        (cloud(300, spread=0.6), {"detector": "yolov4-tiny", "tile": "320", "k": "5"}),
        (cloud(300, spread=0.6), {"detector": "keras", "k": "6"}),
        (cloud(300, spread=0.6), {"detector": "paddle", "height": "320"}),
        (cloud(300, spread=0.6), {"detector": "yolov5-p6", "strides": "4, 8, 16, 32, 64", "k": "20"}),
        ([(5, 5)], {"detector": "mmdetection-faster-rcnn", "ratio_count": "1"}),
        (cloud(300, spread=0.6), {"detector": "detectron2-retinanet", "tile": "320", "augment": "true"}),
    ],
)
def test_every_tab_shows_on_odd_sets_and_settings(sizes, query):
    app = start("a.json", json.dumps(coco_of(sizes)), **query)
    press(app, "Learn anchors")
    assert "Next step" in words(app)
    open_tabs(app)


def test_a_table_of_sizes_alone():
    app = start("a.csv", "width,height\n" + "".join(f"{w},{h}\n" for w, h in cloud(200)), detector="yolov3")
    press(app, "640×640")
    press(app, "Learn anchors")
    open_tabs(app)


def test_tabs_and_display_options_parse_and_cluster_nothing(monkeypatch):
    app = start("a.json", json.dumps(coco_of(cloud(500))))
    press(app, "Learn anchors")
    for owner, name in ((request, "read_source"), (refined.Search, "best"), (classic, "rounds")):
        monkeypatch.setattr(owner, name, None)
    assert not app.toggle(key="log").set_value(False).run().exception
    open_tabs(app)
    assert not field(app, "Anchors (K)").set_value(6).run().exception
    assert "settings have changed" in words(app)


def test_what_is_sent_does_not_grow_with_the_set():
    sent = []
    for count in (5000, 100_000):
        app = start("a.json", json.dumps(coco_of(cloud(count, spread=0.5))))
        press(app, "Learn anchors")
        sent.append(open_tabs(app))
    assert all(sent[1][tab] <= 1.2 * sent[0][tab] for tab in TABS)


def test_nonsense_in_the_url_falls_back_to_the_defaults():
    app = start(example="everyday", k="-4", detector="<b>", width="1e9", guard="maybe", strides="x", path="/")
    assert not app.exception
    assert app.query_params == {"example": "everyday", "v": "2"}


def test_uploaded_names_stay_out_of_the_url():
    app = start("a.json", json.dumps(coco_of(cloud(50), [0, 1] * 25)), example="everyday", k="6")
    field(app, "Classes").select("van").run()
    assert app.query_params == {"k": "6", "v": "2"}


def test_pasted_anchors_and_the_question_about_strides():
    app = start(example="everyday")
    field(app, "Or paste anchors").input("nothing").run()
    assert "No anchors were found" in words(app)
    field(app, "Or paste anchors").input("anchors:" + FOUR_ROWS).run()
    press(app, "4, 8, 16, 32")
    press(app, "Learn anchors")
    assert app.session_state["session"].result.model.strides == (4, 8, 16, 32)
    field(app, "Or paste anchors").input("").run()
    press(app, "Learn anchors")
    assert len(app.session_state["session"].result.anchors) == 9


def test_the_repository_and_the_package_have_the_same_safe_settings():
    text = (ROOT / ".streamlit/config.toml").read_text()
    assert (ROOT / "anchorviz/app/.streamlit/config.toml").read_text() == text
    settings = tomllib.loads(text)
    assert settings["server"]["address"] == "127.0.0.1"
    assert settings["server"]["showEmailPrompt"] is settings["browser"]["gatherUsageStats"] is False
    assert settings["client"]["showErrorDetails"] == "none"


def test_a_config_gives_the_settings_back_when_it_is_taken_away():
    app = start(example="everyday", width="1280", k="12")

    def settings():
        return [
            field(app, "Detector").value,
            app.number_input[0].value,
            field(app, "Resize").value,
            field(app, "Anchors (K)").value,
        ]

    for text, right in (
        (DARKNET["yolov3-tiny"], ["yolov3-tiny", 512, "stretch", 12]),
        (model_yaml(), ["yolov5", 1280, "letterbox", 12]),
        ("10,13, 16", ["yolov5", 1280, "letterbox", 12]),
        ("", ["yolov5", 1280, "letterbox", 12]),
    ):
        field(app, "Or paste anchors").input(text).run()
        assert settings() == right


def test_an_error_names_the_field_by_its_label():
    app = start(example="everyday")
    field(app, "Anchors (K)").set_value(99).run()
    assert "Anchors (K) must be a whole number" in words(app)


def test_a_kept_run_comes_back_without_learning_and_only_on_its_own_set(monkeypatch):
    first, second = (json.dumps(coco_of(cloud(count))) for count in (300, 301))
    app = start("a.json", first)
    press(app, "Learn anchors")
    session = app.session_state["session"]
    anchors = session.result.anchors
    upload(app, "a.json", second)
    session.restore(session.runs[0])
    app.run()
    assert session.result is None
    upload(app, "renamed.json", first)
    monkeypatch.setattr(refined.Search, "best", None)
    monkeypatch.setattr(page.how_it_works, "prepare", lambda *_: None)
    press(app, "Learn anchors")
    assert not app.exception
    assert np.array_equal(session.result.anchors, anchors)
    assert len(session.runs) == 1


def test_part_of_a_pick_is_not_taken():
    app = start()
    app.file_uploader(key="upload").upload("7-2-a.json", json.dumps(coco_of(cloud(50))).encode()).run()
    assert app.session_state["session"].labels is None


def test_images_in_an_archive_are_drawn_and_a_damaged_one_is_passed_over():
    files = {f"labels/{i}.txt": f"0 .5 .5 .{i + 1} .2\n" for i in range(4)}
    files |= {f"images/{i}.png": picture(64, 48, "PNG") for i in range(4)}
    files["images/3.png"] = files["images/3.png"][:50]
    app = start("set.zip", zipped(files), k="3")
    press(app, "Learn anchors")
    session = app.session_state["session"]
    groups = pictures._data(session.source, session.result)["groups"]
    urls = {each["file"]: each["url"] for group in groups for each in group["pictures"]}
    assert urls.pop("images/3.png") is None
    assert [url[:15] for url in urls.values()] == ["data:image/jpeg"] * 3


def test_the_defaults_of_an_old_link_do_not_follow_to_an_upload():
    app = start(example="everyday", detector="keras", seed="4")
    assert field(app, "Resize").value == "letterbox"
    upload(app, "a.json", json.dumps(coco_of(cloud(50))))
    assert app.query_params == {"detector": "keras", "seed": "4", "v": "2"}


def test_a_pasted_export_brings_its_setup_and_takes_it_away_again(example):
    app = start(example="everyday", v="2")
    text = av.export(av.analyze(example, "yolov7", input_size=320, tile=512, classes="aircraft"), "yaml")
    for pasted, right in (
        (text, {"detector": "yolov7", "input_size": (320, 320), "tile": (512, 512)}),
        ("", {"detector": "yolov5", "tile": None}),
    ):
        app.text_area[0].input(pasted).run()
        settings = options.settings(app.session_state["session"])
        assert {name: getattr(settings, name) for name in right} == right


def test_k_comes_back_after_a_detector_that_has_none():
    app = start(example="everyday", k="12", v="2")
    for detector in ("torchvision-retinanet", "yolov7"):
        app.selectbox[0].select(detector).run()
    assert app.session_state["session"].chosen == {"detector": "yolov7", "k": 12}
