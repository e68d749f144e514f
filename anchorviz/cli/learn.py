"""`anchorviz learn`: anchors for a set of labels, without the page."""

import argparse
import os
import sys
from pathlib import Path

from anchorviz.analysis.analyze import run_analysis
from anchorviz.analysis.result import Analysis
from anchorviz.analysis.settings.resolver import resolve
from anchorviz.cli import flags, terminal
from anchorviz.errors import InputError
from anchorviz.kit import check_has_kit, check_kit_folder, kit_steps, write_kit
from anchorviz.report.exports import EXPORTS, export
from anchorviz.report.trainer_export import export_notes, patch_config
from anchorviz.saving import save
from anchorviz.trainers.reading import read_config

_PATCHED = "patched"
_BY_SUFFIX = {".csv": "csv", ".json": "json", ".h": "c", ".html": "html"}


def run(args: argparse.Namespace) -> int:
    if args.export not in (None, *EXPORTS, _PATCHED):
        raise InputError(f"There is no export {args.export}. Give one of: {', '.join(EXPORTS)}, {_PATCHED}.")
    if args.output and os.path.isfile(args.output) and not args.force:
        raise InputError(f"{args.output} exists. Give --force to replace it, or another --output.")
    settings = resolve(flags.options(args) | {"current": args.config and read_config(args.config)})
    if args.export == _PATCHED and not settings.config.file:
        raise InputError(f"--export {_PATCHED} needs --config, with a model YAML or a Darknet cfg.")
    if args.kit:
        check_has_kit(settings)
        check_kit_folder(args.kit, args.force)
    with terminal.progress_line() as progress:
        labels = flags.labels(args, progress)
        result = run_analysis(labels, settings.changed(**flags.names(args, labels)), progress)

    name = args.export or _export_for(args.output, result)
    dataset = args.path.resolve().name
    content = patch_config(result) if name == _PATCHED else export(result, name, dataset=dataset).encode()
    summary = _summary(result, name)
    if args.kit:
        write_kit(result, args.kit, force=args.force)
        steps = kit_steps(result, os.path.abspath(args.kit))
        summary += ["", f"Wrote the kit to {args.kit}.", *(f"{n}. {step}" for n, step in enumerate(steps, 1))]
    if args.output:
        save(args.output, content)
        terminal.say([*summary, "", f"Wrote {args.output}."], sys.stdout)
        return 0
    terminal.say([*summary, ""], sys.stderr if args.export else sys.stdout)
    terminal.write(content)
    return 0


def _export_for(output: Path | None, result: Analysis) -> str:
    if output and output.suffix.lower() in _BY_SUFFIX:
        return _BY_SUFFIX[output.suffix.lower()]
    return _PATCHED if output and result.settings.config.file else result.model.trainer.name


def _summary(result: Analysis, export_name: str) -> list[str]:
    figures = [
        [measure.name, *(measure.text(which.measures[measure]) for which in result.assessments.values())]
        for measure in result.learned.measures
    ]
    lines = [
        *terminal.what_was_read(result.labels, result.settings, result.boxes),
        "",
        result.reason,
        f"Next: {result.next_step}",
        *(f"Caution: {caution}" for caution in result.cautions),
        *([result.guard.sentence] if result.guard and result.guard.protected else []),
        "",
        *terminal.table([["", *result.assessments], *figures]),
        "",
    ]
    return [*lines, *export_notes(result, export_name)]
