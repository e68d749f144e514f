"""The picker leans on Streamlit's DOM and reads image headers itself, so only a browser can test it."""

import io

import pandas as pd
import pytest

import anchorviz as av
from tests.browser.driver import App
from tests.datasets import cloud, coco_of, picture, write

IMAGES = [
    ("jpg", "JPEG", {}),
    ("JPG", "JPEG", {"orientation": 6}),
    ("jpeg", "JPEG", {"orientation": 3, "progressive": True}),
    ("jpg", "JPEG", {"orientation": 8, "icc_profile": bytes(200_000)}),
    ("jpg", "PNG", {}),
    ("png", "PNG", {"orientation": 6}),
    ("bmp", "BMP", {}),
    ("gif", "GIF", {}),
    ("tif", "TIFF", {"compression": "tiff_lzw"}),
    ("tif", "TIFF", {"big_tiff": True}),
    ("tiff", "TIFF", {"orientation": 5}),
    ("webp", "WEBP", {}),
    ("webp", "WEBP", {"lossless": True}),
    ("webp", "WEBP", {"orientation": 7}),
    ("avif", "AVIF", {}),
]


@pytest.mark.parametrize("give", [App.pick, App.drop])
def test_a_folder_gives_image_sizes_but_no_images(give, session, tmp_path):
    files = {"weights/best.pt": bytes(1 << 20), "labels/行人 1.txt": ""}
    for i, (suffix, format, options) in enumerate(IMAGES):
        files[f"images/{i}/a.{suffix}"] = picture(600, 100 + 20 * i, format, **options)
        files[f"labels/{i}/a.txt"] = "0 0.5 0.5 1 1\n"
    folder = write(tmp_path / "set", files)
    app = session()
    app.page.evaluate(
        """() => document.addEventListener("change", ({target}) => {
            if (target.closest(".st-key-intake")) window.sent = [...target.files].map(file => file.size);
        }, true)"""
    )
    give(app, folder)
    app.see("15 boxes in 16 images")
    (sent,) = app.page.evaluate("sent")
    assert sent < 3000
    # With an anchor for each box, the anchors are the images' shapes.
    app.fill("Anchors (K)", len(IMAGES))
    app.learn()
    anchors = pd.read_csv(io.BytesIO(app.download("CSV")))[["width", "height"]].values.tolist()
    assert anchors == av.analyze(av.read_labels(folder), k=len(IMAGES)).anchors.tolist()
    assert sum(w < h for w, h in anchors) == 5


def test_many_files_picked_at_once_travel_as_one(session, tmp_path):
    write(tmp_path, {f"{i}.txt": "0 0.5 0.5 0.1 0.1\n" for i in range(600)})
    app = session()
    app.pick(*tmp_path.iterdir())
    app.see("600 boxes in 600 images")
    assert sum("upload_file" in request for request in app.requests) == 1


def test_an_upload_past_the_limit_is_refused_in_the_browser(session, tmp_path):
    with (tmp_path / "large.zip").open("wb") as sparse:
        sparse.truncate((1 << 30) + 1)
    app = session("/?example=everyday")
    app.drop(tmp_path / "large.zip")
    app.see("larger than 1 GiB")
    app.see("Mean IoU is not mAP")


def test_a_click_while_an_upload_is_still_being_shown(session, tmp_path):
    app = session()
    for count in range(300, 305):
        app.page.evaluate(
            """count => new MutationObserver((_, observer) => {
                const button = [...document.querySelectorAll("button")].find(b => b.innerText === "Learn anchors");
                if (button && document.body.innerText.includes(`from ${count} boxes`)) {
                    observer.disconnect();
                    button.click();
                }
            }).observe(document.body, {childList: true, characterData: true, subtree: true})""",
            count,
        )
        app.pick(write(tmp_path, {f"{count}.json": coco_of(cloud(count))}) / f"{count}.json")
        app.see(f"Learned from {count} boxes")
