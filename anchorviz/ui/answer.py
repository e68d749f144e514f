"""The top of a result: the verdict and the next step, the main figures, and the downloads."""

from html import escape

import streamlit as st

from anchorviz.analysis.result import Analysis
from anchorviz.analysis.setups.compare import FEW_TINY
from anchorviz.analysis.verdict.decide import HEADLINES
from anchorviz.report.figures.style import VERDICTS
from anchorviz.report.html_report import default_title, html_report
from anchorviz.ui import downloads, widgets
from anchorviz.ui.session import Session

_MOST_FIGURES = 3
_LONGEST_TITLE = 200


def render(session: Session, result: Analysis) -> None:
    _verdict(result)
    with st.container():
        widgets.small_print(result.cautions)
    with st.container(key="links", horizontal=True):
        if session.shown and session.shown.run.tiny_share >= FEW_TINY:
            _link(session, "setup", "**Compare input sizes and tiles →**")
        _link(session, "evidence", f"{result.policy.evidence} **See the evidence →**")
    with st.container(horizontal=True, vertical_alignment="center", key="figures"):
        _figures(result)
        _downloads(session, result)


def _link(session: Session, view: str, words: str) -> None:
    st.button(f":small[{words}]", type="tertiary", wrap=True, on_click=session.open_tabs.update, kwargs={"views": view})


def _verdict(result: Analysis) -> None:
    headline, (sign, colour) = HEADLINES[result.verdict], VERDICTS[result.verdict]
    st.html(
        f'<div class="av-notice av-verdict av-{result.verdict}" role="status" style="--tone: {colour}">'
        f'<span class="av-sign" aria-hidden="true">{sign}</span><div>'
        f"<p><b>{headline}</b>{escape(result.reason.removeprefix(headline))}</p>"
        f"<p><b>Next step:</b> {escape(result.next_step)}</p></div></div>"
    )


def _figures(result: Analysis) -> None:
    """A figure that is perfect both before and after says nothing."""
    shown = []
    for measure in result.model.rule.key_measures:
        if measure in result.learned.measures:
            before, after = (measure.text(each.measures[measure]) for each in (result.current, result.learned))
            if before != after or after not in (measure.text(0), measure.text(1)):
                shown.append((measure, before, after))
    with st.container(horizontal=True, gap="medium"):
        for measure, before, after in shown[:_MOST_FIGURES]:
            was = f"{result.current_name} {before}"
            st.metric(measure.name, after, was, "off", delta_arrow="off", help=measure.meaning, width="content")


def _downloads(session: Session, result: Analysis) -> None:
    def report(result: Analysis) -> str:
        return html_report(
            result,
            title=session.report_title,
            answers=session.source.answers,
            history=[each.run for each in session.runs_of_the_set()],
        )

    main = "secondary" if result.verdict == "keep" else "primary"
    with st.container(horizontal=True, gap="xsmall", width="content"):
        if isinstance(downloads.patched(session, result), bytes):
            downloads.patched_config(session, result, type=main)
        else:
            downloads.for_trainer(session, result, type=main)
        downloads.exported(session, "CSV", "csv", "-anchors.csv")
        about = "One HTML file to send on. It opens offline and holds no file or image names."
        downloads.of_result(session, "Report", report, "-report.html", help=about)
        with st.popover("Title", type="tertiary", key="title"):
            _title(session, result)


def _title(session: Session, result: Analysis) -> None:
    key = widgets.key_showing("report title", session.report_title)
    st.text_input(
        "The report's title",
        session.report_title,
        max_chars=_LONGEST_TITLE,
        key=key,
        placeholder=default_title(result),
        live=True,
        on_change=lambda: setattr(session, "report_title", st.session_state[key]),
    )
