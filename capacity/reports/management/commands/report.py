"""`headroom report VIEW`. Its options are those of all reports together, so that completion knows them."""

import inspect
import sys
from collections import defaultdict
from enum import StrEnum
from typing import Annotated, Any

import msgspec
import typer

from capacity.accounts.scope import EVERYTHING
from capacity.analysis.context import Context
from capacity.inventory.clusters import find_cluster
from capacity.inventory.command import VERDICT_NO, ClusterOption, HeadroomCommand
from capacity.inventory.contexts import context_for
from capacity.kube.errors import did_you_mean
from capacity.kube.units import counted
from capacity.reports import terminal
from capacity.reports.definition import Gate, Report, all_reports
from capacity.reports.query import GROUP_BY, Query, QueryError, option_help
from capacity.reports.redaction import to_json
from capacity.reports.spreadsheet import LINE_END, csv_lines

_OF_VIEWS = "Options of views, which `headroom report VIEW --help` explains"


class Output(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _help_by_option(report: Report[Any]) -> dict[str, str]:
    return option_help(report) | ({report.gate.name: report.gate.help} if report.gate else {})


def _report_options() -> list[inspect.Parameter]:
    views: dict[str, list[str]] = defaultdict(list)
    for report in all_reports().values():
        for name in _help_by_option(report):
            views[name].append(report.name)
    return [_option(name, views[name]) for name in sorted(views)]


def _option(name: str, views: list[str]) -> inspect.Parameter:
    scope = "For most views." if len(views) > len(all_reports()) / 2 else f"For {', '.join(views)}."
    option = typer.Option(_flag(name), metavar="TEXT", help=scope, rich_help_panel=_OF_VIEWS)
    annotation = Annotated[list[str] | None, option]
    return inspect.Parameter(f"{name}_", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _view_help(report: Report[Any]) -> str:
    usage = f"Usage: headroom report {report.name} [--cluster NAME] [--snapshot ID] [-o table|json|csv] [OPTIONS]"
    options = (f"  {_flag(name):<18}{text}" for name, text in _help_by_option(report).items())
    return "\n".join([usage, "", report.description, "", *options]).strip()


def _with_report_options(handle: Any) -> Any:
    *own, _ = inspect.signature(handle).parameters.values()
    options = _report_options()
    handle.__signature__ = inspect.Signature([*own, *options])
    handle.__annotations__ |= {each.name: each.annotation for each in options}
    return handle


class Command(HeadroomCommand):
    help = "Print a view of a cluster as a table, JSON or CSV."

    def run_from_argv(self, argv: list[str]) -> None:
        if "--help" in argv and (report := all_reports().get(argv[2])):
            self.stdout.write(_view_help(report))
        else:
            super().run_from_argv(argv)

    @_with_report_options
    def handle(
        self,
        view: Annotated[
            str, typer.Argument(help=f"One of: {', '.join(all_reports())}.", autocompletion=lambda: list(all_reports()))
        ],
        cluster: ClusterOption = None,
        snapshot: Annotated[
            int | None, typer.Option(metavar="ID", help="A snapshot's id. The latest unless given.")
        ] = None,
        output: Annotated[Output, typer.Option("--output", "-o", help="JSON and CSV have every field.")] = Output.TABLE,
        **given: list[str] | None,
    ) -> None:
        if (report := all_reports().get(view)) is None:
            raise typer.BadParameter(f"there is no view {view!r}.{did_you_mean(view, all_reports())}")
        options = {name.removesuffix("_"): ",".join(values) for name, values in given.items() if values}
        level = _gate_level(report.gate, options)
        try:
            query = Query(report, options)
            context = context_for(find_cluster(cluster), snapshot)
            result = query.run(context, EVERYTHING)
        except QueryError as error:
            raise typer.BadParameter(str(error)) from error
        self._note_unknown_names(options, context)
        self._print(query.shown_as, result, output)
        if report.gate and level:
            self._judge(report.gate, level, report.noun, result)

    def _note_unknown_names(self, options: dict[str, str], context: Context) -> None:
        """A misspelt name must not pass for an empty result."""
        for kind in ("namespace", "node"):
            for name in filter(None, options.get(kind, "").split(",")):
                known = context.snapshot.node_by_name if kind == "node" else context.snapshot.namespace_labels
                if name not in known:
                    self.say(f"This snapshot has no {kind} {name!r}.{did_you_mean(name, known)}")

    def _print(self, report: Report[Any], result: Any, output: Output) -> None:
        if output == Output.JSON:
            sys.stdout.buffer.writelines([msgspec.json.format(to_json(result)), b"\n"])
        elif output == Output.CSV:
            terminal.print_lines(csv_lines(result if report.many else [result], report.columns), LINE_END)
        elif result == []:
            self.say(f"No {report.noun}s.")
        else:
            (terminal.print_rows if report.many else terminal.print_object)(result, report.columns)

    def _judge(self, gate: Gate, level: str, noun: str, rows: list[Any]) -> None:
        if tripping := sum(gate.trips(row, level) for row in rows):
            self.stderr.write(f"{counted(tripping, noun)} at {_flag(gate.name)} {level}.")
            raise typer.Exit(VERDICT_NO)


def _gate_level(gate: Gate | None, options: dict[str, str]) -> str | None:
    """Takes the gate's option out of the others."""
    if gate is None or gate.name not in options:
        return None
    level = options.pop(gate.name)
    if level not in gate.choices:
        raise typer.BadParameter(f"{_flag(gate.name)} takes one of {', '.join(gate.choices)}.")
    if GROUP_BY in options:
        raise typer.BadParameter(f"{_flag(gate.name)} judges rows, so it does not go with {_flag(GROUP_BY)}.")
    return level
