"""One HTML file that opens offline. It gets passed around, so it holds no file or image names."""

from functools import cache

import jinja2
import plotly.graph_objects as go
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from anchorviz.analysis.cautions import SMALL_PRINT
from anchorviz.analysis.result import Result
from anchorviz.analysis.run import elbow_of
from anchorviz.core.clustering import Elbow
from anchorviz.report import sentences, tables
from anchorviz.report.figures import clusters, comparison, elbow, feature_maps
from anchorviz.report.figures.style import CONFIG
from anchorviz.report.handover import trainer_text


def html_report(result: Result, curve: Elbow | None = None) -> str:
    return _template().render(
        result=result,
        curve=curve or elbow_of(result),
        cautions=[*result.cautions, SMALL_PRINT],
        to_paste=trainer_text(result),
        plotly=Markup(get_plotlyjs()),
    )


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
        sentences=sentences,
        tables=tables,
    )
    return environment.get_template("report.html")


def _chart(figure: go.Figure, name: str) -> Markup:
    """Plotly escapes what it embeds, and `figures.style.text` keeps it from rendering tags in users' text."""
    figure.update_layout(template="plotly_white")
    return Markup(figure.to_html(full_html=False, include_plotlyjs=False, config=CONFIG, div_id=name))
