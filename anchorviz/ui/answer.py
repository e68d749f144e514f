"""The top of a result: the verdict, three figures, and the anchors to copy or download."""

import streamlit as st

from anchorviz import tables
from anchorviz.cautions import SMALL_PRINT
from anchorviz.configs.current import flat
from anchorviz.errors import InputError
from anchorviz.exports import export
from anchorviz.exports.report import html_report
from anchorviz.exports.trainers import TRAINERS
from anchorviz.result import Result
from anchorviz.ui import widgets
from anchorviz.ui.state import Visit
from anchorviz.verdict import HEADLINES

_MOST_LINES = 7


def render(visit: Visit, result: Result) -> None:
    headline = HEADLINES[result.verdict]
    widgets.notice(result.reason.removeprefix(headline), result.verdict, lead=headline)
    figures, anchors = st.columns(2)
    with figures:
        _figures(result)
        _downloads(visit, result)
    with anchors:
        _anchors(result)
    widgets.small_print([*result.cautions, SMALL_PRINT])


def _anchors(result: Result) -> None:
    trainer = TRAINERS[result.model.trainer]
    text = trainer.write(result)
    if text.count("\n") <= _MOST_LINES:
        st.code(text, language=trainer.language, wrap_lines=True)
    else:
        st.code(flat(result.anchors.tolist()), language=None, wrap_lines=True)
        st.caption(
            f"Width and height in input pixels. The Config tab has them in {trainer.title}'s own syntax and order."
        )


def _figures(result: Result) -> None:
    current, learned = result.current, result.learned
    rows = [
        ("Mean IoU", current.fit.mean_iou, learned.fit.mean_iou, "{:.3f}"),
        ("Boxes above IoU 0.5", current.fit.share_above_half, learned.fit.share_above_half, "{:.1%}"),
    ]
    if result.model.rule == "ratio":
        rows.append(
            ("Best possible recall", current.fit.best_possible_recall, learned.fit.best_possible_recall, "{:.2%}")
        )
    elif current.lost is not None and learned.lost is not None:
        rows.append(("Lost to collisions", current.lost, learned.lost, "{:.1%}"))
    else:
        rows.append(("Mean IoU, rescaled", current.rescaled_iou, learned.rescaled_iou, "{:.3f}"))
    with st.container(horizontal=True, gap="small"):
        for name, before, after, form in rows:
            was = f"{result.current_name} {form.format(before)}"
            st.metric(name, form.format(after), was, "off", delta_arrow="off", help=tables.TERMS[name], width="content")


def _downloads(visit: Visit, result: Result) -> None:
    def report() -> str:
        # Made on the click, and through `visit`, so that a waiting button holds no result in memory.
        return html_report(visit.result, visit.known("elbow")) if visit.result else ""

    with st.container(horizontal=True, gap="xsmall"):
        widgets.download("CSV", export(result, "csv"), "anchors.csv")
        for trainer in (TRAINERS[name] for name in dict.fromkeys(["yaml", result.model.trainer])):
            try:
                widgets.download(trainer.title, trainer.write(result), trainer.file_name)
            except InputError as refusal:
                st.button(trainer.title, help=str(refusal), disabled=True)
        about = "One HTML file to send on. It opens offline and holds no file or image names."
        widgets.download("Report", report, "anchors-report.html", about)
