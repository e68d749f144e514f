"""The top of a result: the verdict, three figures, and the anchors to copy or download."""

import streamlit as st

from anchorviz.analysis.cautions import SMALL_PRINT
from anchorviz.analysis.result import Result
from anchorviz.analysis.verdict import HEADLINES
from anchorviz.errors import InputError
from anchorviz.report import tables
from anchorviz.report.exports import export
from anchorviz.report.html_report import html_report
from anchorviz.report.writers import TRAINERS
from anchorviz.trainers.config import flat
from anchorviz.ui import widgets
from anchorviz.ui.session import Visit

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
    measures = tables.measures(result).set_index("Measure")
    if result.model.rule == "ratio":
        third = "Best possible recall"
    else:
        third = "Mean IoU, rescaled" if result.learned.lost is None else "Lost to collisions"
    with st.container(horizontal=True, gap="small"):
        for name in ("Mean IoU", "Boxes above IoU 0.5", third):
            row = measures.loc[name]
            was = f"{result.current_name} {row[result.current_name]}"
            st.metric(name, row["Learned"], was, "off", delta_arrow="off", help=row["Meaning"], width="content")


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
