"""One HTML file that opens offline. It gets passed around, so it holds no file or image names."""

from html import escape
from importlib.resources import files
from string import Template

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from anchorviz.analysis.cautions import SMALL_PRINT
from anchorviz.analysis.result import Result
from anchorviz.analysis.run import elbow_of
from anchorviz.core.clustering import Elbow
from anchorviz.report import tables
from anchorviz.report.figures import clusters, comparison, elbow, feature_maps
from anchorviz.report.figures.style import CONFIG
from anchorviz.report.writers import TRAINERS
from anchorviz.text import size_text

_MOST_CLASSES = 2000


def html_report(result: Result, curve: Elbow | None = None) -> str:
    curve = curve or elbow_of(result)
    trainer = TRAINERS[result.model.trainer]
    class_fit = tables.class_fit(result)
    maps = (
        f"<div><h3>{escape(title)}</h3>{''.join(map(_note, lines))}"
        f"{_chart(feature_maps.figure(result, i), f'map{i}')}</div>"
        for i, (title, lines) in enumerate(feature_maps.captions(result))
    )
    sections = {
        "Figures": _table(tables.measures(result))
        + (_note(f"Held out: {result.held_out.source}.") + _table(tables.held_out(result)) if result.held_out else ""),
        "Data and settings": _note(tables.summary(result.labels)) + _table(_settings(result)),
        "Clusters": _note(clusters.caption(result)) + _chart(clusters.figure(result, image_names=False), "clusters"),
        "Elbow": _note(elbow.caption(result, curve)) + _chart(elbow.figure(result, curve), "elbow"),
        f"{result.current_name} against learned": _note(comparison.caption(result))
        + _chart(comparison.figure(result), "comparison")
        + "".join(
            f"<h3>{name}</h3>{_table(tables.anchors(result, which))}" for name, which in result.anchor_sets.items()
        ),
        "Feature maps": _note(feature_maps.rule(result)) + f'<div class="maps">{"".join(maps)}</div>',
        "Fit by class": _note(f"Worst change first: {min(len(class_fit), _MOST_CLASSES):,} of {len(class_fit):,}.")
        + _table(class_fit.head(_MOST_CLASSES)),
        "What to paste": _note(trainer.advice) + f"<pre>{escape(trainer.write(result))}</pre>",
    }
    return Template(files(__package__).joinpath("report.html").read_text("utf-8")).substitute(
        title=escape(f"Anchors for {result.model.title}"),
        verdict=result.verdict,
        reason=escape(result.reason),
        cautions="".join(f"<li>{escape(text)}</li>" for text in (*result.cautions, SMALL_PRINT)),
        sections="".join(f"<section><h2>{title}</h2>{body}</section>" for title, body in sections.items()),
        plotly=get_plotlyjs(),
    )


def _settings(result: Result) -> pd.DataFrame:
    settings, model = result.settings, result.model
    rows = {
        "Learned from": tables.selection_text(result.labels, settings, result.splits, len(result.boxes)),
        "Input": f"{size_text(model.input_size)}, {model.resize}",
        "Anchors": f"K = {len(result.anchors)} on strides {', '.join(map(str, model.strides))}",
        "Method": f"{settings.method}, seed {settings.seed}",
        "Image size given": settings.image_size and size_text(settings.image_size),
        "Tile size": settings.tile,
        "Classes": settings.classes and ", ".join(settings.classes),
        "Box sizes": settings.size_range and "{:g} to {:g} input pixels".format(*settings.size_range),
        "Flagged boxes": settings.include_ignored and "included",
        "Guard": not settings.guard and "off",
        "Learned from rescaled boxes": settings.augment and "yes",
    }
    return pd.DataFrame([(name, str(value)) for name, value in rows.items() if value], columns=["Setting", "Value"])


def _note(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>'


def _table(table: pd.DataFrame) -> str:
    formatters = {column: form.format for column, form in tables.formats(table).items()}
    return f'<div class="table">{table.to_html(index=False, border=0, formatters=formatters, na_rep="none")}</div>'


def _chart(figure: go.Figure, name: str) -> str:
    figure.update_layout(template="plotly_white")
    return figure.to_html(full_html=False, include_plotlyjs=False, config=CONFIG, div_id=name)
