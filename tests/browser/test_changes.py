"""Changing one's mind: nothing old passes for new, and nothing that is still valid is lost."""

import io
import re

import pandas as pd
import yaml
from playwright.sync_api import expect

import anchorviz as av
from tests.datasets import cloud, coco_of, write, zipped
from tests.model_files import model_yaml


def field(app, label):
    return app.page.locator(f'input[aria-label="{label}"]')


def test_an_old_result_is_marked_wherever_one_has_scrolled(session):
    app = session("/?example=remote-sensing&k=15", height=650)
    app.tab("How it works")
    app.page.get_by_text("Three kinds of data").scroll_into_view_if_needed()
    result = app.page.locator(".st-key-result")
    for label, value, message in (("Input size", 320, "The settings have changed"), ("Anchors (K)", 99, "K) must be")):
        app.fill(label, value)
        expect(app.page.get_by_text(message)).to_be_in_viewport(ratio=1)
        expect(app.button("Learn anchors")).to_be_in_viewport(ratio=1)
        expect(result).to_have_css("opacity", "0.4")
        expect(app.page.locator(".av-verdict")).not_to_be_in_viewport()
    for tab, name in (("Elbow", "Use K ="), ("Setup", re.compile("^Use$")), ("Config", "JSON")):
        app.tab(tab)
        expect(app.button(name)).to_be_disabled()
        expect(result.get_by_test_id("stDownloadButton").locator("button:enabled")).to_have_count(0)
    app.click("Undo the changes")
    expect(result).to_have_css("opacity", "1")
    expect(field(app, "Anchors (K)")).to_have_value("15")
    expect(field(app, "Input size")).to_have_value("640")


def test_a_patched_file_is_the_one_that_it_is_named_after(session, tmp_path):
    write(tmp_path, {f"yolov5{size}.yaml": f"# model {size}\n{model_yaml()}" for size in "sx"})
    app = session("/?example=everyday&k=12")
    app.tab("against learned")
    app.unfold("Current anchors")
    app.give_config(tmp_path / "yolov5s.yaml")
    app.learn()
    expect(app.page.get_by_role("tab", name="Current against learned")).to_have_attribute("aria-selected", "true")
    expect(field(app, "Anchors (K)")).to_have_value("12")
    app.give_config(tmp_path / "yolov5x.yaml")
    expect(app.button("Patched config")).to_be_disabled()
    app.learn()
    assert app.download("Patched config").startswith(b"# model x")
    assert app.downloaded.startswith("patched-yolov5x-everyday-yolov5-640-k12")
    app.tab("Runs")
    app.page.get_by_role("button", name="Restore").nth(1).click()
    app.see("from yolov5s.yaml")
    assert app.download("Patched config").startswith(b"# model s")
    assert app.downloaded.startswith("patched-yolov5s-")


def test_pasted_anchors_are_read_whole_and_in_their_unit(session):
    app = session("/?example=everyday")
    app.unfold("Current anchors")
    app.fill("Strides", "8,16,32")
    right = av.analyze(av.example("everyday"))
    app.fill("Or paste anchors", "anchors = 10,13, 16,30, 33,23,\n30,61, 62,45, 59,119,\n116,90, 156,198, 373,326")
    app.see("Read 9 anchors")
    app.learn()
    app.see(right.reason)
    expect(field(app, "Strides")).to_have_value("8,16,32")

    section = "[yolo]\nmask = 3,4,5\nanchors = 9,9, 20,20, 30,40, 50,50, 90,90, 200,150"
    for text, count in ((section, 6), ("anchors: [9,9, 20,20, 50,50]", 3)):
        app.fill("Or paste anchors", text)
        app.see(f"Read {count} anchors")

    layout = right.current.layout
    cells = (f"- {(row.ravel() / stride).tolist()}" for row, stride in zip(layout.rows, layout.strides, strict=True))
    app.fill("Or paste anchors", "\n".join(["anchors:", *cells]))
    app.see("anchors in grid cells")
    expect(app.button("Learn anchors")).to_be_disabled()


def test_settings_are_kept_where_valid_and_never_stuck(session, tmp_path):
    app = session("/?example=everyday&masks=size&k=27")
    app.see("Next step")
    more = app.page.get_by_test_id("stNumberInput").filter(has_text="Anchors (K)").get_by_test_id("stNumberInputStepUp")
    more.click()
    expect(field(app, "Anchors (K)")).to_have_value("30")
    app.fill("Anchors (K)", 12)
    app.choose("Detector", "YOLOv4 (Darknet)")
    expect(field(app, "Input width")).to_have_value("608")
    expect(field(app, "Anchors (K)")).to_have_value("12")

    app.choose("Detector", "keras-yolo3")
    expect(app.page.get_by_role("radio", name="9", exact=True)).to_be_checked()
    app.learn()
    app.tab("Elbow")
    app.see(re.compile("Suggested K: [69]\\."))

    app.unfold("Boxes to learn from")
    app.page.get_by_text("Include flagged boxes").click()
    expect(app.page).to_have_url(re.compile("include_ignored"))
    app.pick(write(tmp_path, {"next.json": coco_of(cloud(50))}) / "next.json")
    app.see("COCO format: 50 boxes")
    expect(field(app, "Include flagged boxes")).not_to_be_checked()


def test_the_elbow_follows_the_settings(session):
    app = session("/?example=everyday&k=18&augment=true&v=2")
    app.tab("Elbow")
    app.see("The curve is for the rescaled boxes")
    traces = app.page.locator(".js-plotly-plot:visible").evaluate(
        "chart => chart.data.map(({name, x, y}) => [name, x, y])"
    )
    _, ks, distances = next(trace for trace in traces if trace[0] == "K-means")
    result = av.analyze(av.example("everyday"), k=18, augment=True)
    rescaled = next(value for measure, value in result.learned.measures.items() if "rescaled" in measure.name)
    assert abs(1 - distances[ks.index(18)] - rescaled) < 0.005


def test_a_team_chooses_a_setup_keeps_the_runs_and_sends_the_report(session, tmp_path):
    content = coco_of(cloud(600, (7, 9), 0.4))
    content["images"] = [image | {"width": 1920, "height": 1080} for image in content["images"]]
    path = write(tmp_path, {"secret.zip": zipped({"a.json": content, "broken.json": "{"})}) / "secret.zip"
    compared = av.setups(av.read_labels(path))
    best = compared[compared["recommended"]].iloc[0]
    app = session()
    app.pick(path)
    app.learn()
    app.see("First choose a larger input size")
    first = app.download("YAML")
    app.click("Compare input sizes and tiles")
    app.row("Input size and tiles", "★").get_by_role("button").click()
    app.see("so small is this one")
    expect(field(app, "Input size")).to_have_value(str(best["input_size"]))
    app.row("Head", "P2").get_by_role("button").click()
    expect(app.row("Head", "P2")).to_contain_text("In use")
    assert len(yaml.safe_load(app.download("YAML"))["anchors"]) == 4
    assert app.downloaded.startswith(f"secret-yolov5-p2-{best['input_size']}-k12")

    app.click("Title")
    app.fill("The report's title", "Drones <b>2</b>")
    app.page.keyboard.press("Escape")
    app.tab("Runs")
    expect(app.page.locator(".legendtext", has_text="Run ")).to_have_text(["Run 2", "Run 3"])
    report = app.download("Report").decode().partition("<body>")[2]
    for words in ("Drones &lt;b&gt;2", "1 file could not be read", "Runs on this set", "about run 3", "Cut by tiles"):
        assert words in report
    assert not re.search("secret|broken|photo_", report)
    runs = pd.read_csv(io.BytesIO(app.download("Runs as CSV")))
    assert runs["detector"].tolist() == ["yolov5", "yolov5", "yolov5-p2"]
    app.button("Restore").click()
    app.see("First choose a larger input size")
    assert app.download("YAML") == first
