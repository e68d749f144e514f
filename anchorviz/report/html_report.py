"""One HTML file that opens offline. It gets passed around, so it holds no file or image names."""

from collections.abc import Sequence
from datetime import date
from functools import cache

import jinja2
import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from anchorviz.analysis.history import HistoryEntry
from anchorviz.analysis.result import Analysis
from anchorviz.analysis.setups.compare import compare_setups
from anchorviz.analysis.verdict.cautions import SMALL_PRINT
from anchorviz.analysis.verdict.decide import HEADLINES
from anchorviz.core.elbow import Elbow
from anchorviz.report import data_tables, runs, sentences, setups, tables
from anchorviz.report.figures import clusters, comparison, elbow, feature_maps
from anchorviz.report.figures.style import CONFIG, VERDICTS
from anchorviz.report.handover import handover_notes, trainer_text


def html_report(
    result: Analysis,
    *,
    title: str = "",
    answers: Sequence[str] = (),
    kept_runs: Sequence[HistoryEntry] = (),
    curve: Elbow | None = None,
    compared: pd.DataFrame | None = None,
) -> str:
    """`answers` say how the user had the files read. `curve` and `compared`, the setups, save working them out."""
    return _template().render(
        result=result,
        title=title.strip() or default_title(result),
        date=date.today().isoformat(),
        answers=answers,
        kept_runs=kept_runs,
        curve=curve or result.elbow(),
        compared=compare_setups(result.labels, result.settings) if compared is None else compared,
        headline=HEADLINES[result.verdict],
        small_print=SMALL_PRINT,
        to_paste=trainer_text(result),
        handover_notes=handover_notes(result),
        plotly=Markup(get_plotlyjs()),
    )


def default_title(result: Analysis) -> str:
    return f"Anchors for {result.model.title}"


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        chart=_chart,
        clusters=clusters,
        comparison=comparison,
        elbow=elbow,
        feature_maps=feature_maps,
        data_tables=data_tables,
        runs=runs,
        sentences=sentences,
        setups=setups,
        verdicts=VERDICTS,
        tables=tables,
    )
    return environment.get_template("report.html")


def _chart(figure: go.Figure, name: str) -> Markup:
    """Plotly escapes what it embeds, and `figures.style.text` keeps it from rendering tags in users' text."""
    figure.update_layout(template="plotly_white")
    return Markup(figure.to_html(full_html=False, include_plotlyjs=False, config=CONFIG, div_id=name))
