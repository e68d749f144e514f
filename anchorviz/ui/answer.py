"""The top of a result: the verdict, three figures, and the anchors to copy or download."""

import streamlit as st

from anchorviz.analysis.cautions import SMALL_PRINT
from anchorviz.analysis.result import Result
from anchorviz.analysis.verdict import HEADLINES
from anchorviz.report.exports import export
from anchorviz.report.handover import trainer_text
from anchorviz.report.html_report import html_report
from anchorviz.trainers.syntax import flat
from anchorviz.ui import widgets
from anchorviz.ui.session import Session

_MOST_LINES = 7
_MOST_FIGURES = 3


def render(session: Session, result: Result) -> None:
    headline = HEADLINES[result.verdict]
    widgets.notice(result.reason.removeprefix(headline), result.verdict, lead=headline)
    figures, anchors = st.columns(2)
    with figures:
        _figures(result)
        _downloads(session, result)
    with anchors:
        _anchors(result)
    widgets.small_print([*result.cautions, SMALL_PRINT])


def _anchors(result: Result) -> None:
    trainer, text = result.model.trainer, trainer_text(result)
    if text.count("\n") <= _MOST_LINES:
        st.code(text, language=trainer.language, wrap_lines=True)
    else:
        st.code(flat(result.anchors.tolist()), language=None, wrap_lines=True)
        st.caption(
            f"Width and height in input pixels. The Config tab has them in {trainer.title}'s own syntax and order."
        )


def _figures(result: Result) -> None:
    shown = [measure for measure in result.model.rule.key_measures if measure in result.learned.measures]
    with st.container(horizontal=True, gap="small"):
        for measure in shown[:_MOST_FIGURES]:
            value = measure.text(result.learned.measures[measure])
            was = f"{result.current_name} {measure.text(result.current.measures[measure])}"
            st.metric(measure.name, value, was, "off", delta_arrow="off", help=measure.meaning, width="content")


def _downloads(session: Session, result: Result) -> None:
    def report() -> str:
        # Made on the click, and through `session`, so that a waiting button holds no result in memory.
        return html_report(session.result, session.known("elbow")) if session.result else ""

    with st.container(horizontal=True, gap="xsmall"):
        widgets.download("CSV", export(result, "csv"), "anchors.csv")
        widgets.download(result.model.trainer.title, trainer_text(result), result.model.trainer.file_name)
        about = "One HTML file to send on. It opens offline and holds no file or image names."
        widgets.download("Report", report, "anchors-report.html", about)
