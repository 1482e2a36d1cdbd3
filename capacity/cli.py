"""The `headroom` command: Django's management commands, with Headroom's own in front."""

import atexit
import gc
import os
import sys
from typing import NoReturn

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class

from capacity import __version__
from capacity.kube.errors import did_you_mean

SUMMARY = "Kubernetes capacity planning: bin-packing, overcommit and what-if rightsizing."
COMPLETION_VARIABLE = "_HEADROOM_COMPLETE"


def main() -> None:
    match sys.argv[1:]:
        case [] if instruction := os.environ.get(COMPLETION_VARIABLE):
            set_up()
            from capacity.ops.completion import complete

            sys.exit(complete(instruction))
        case ["--version" | "version"]:
            print(f"headroom {__version__}")
        case [] | ["--help" | "-h" | "help"]:
            set_up()
            print(_help())
        case [name, *_]:
            set_up()
            if name not in {"help", *get_commands()}:
                _exit(2, f"There is no command {name!r}.{did_you_mean(name, own_commands())} See `headroom --help`.")
            execute_from_command_line(["headroom", *sys.argv[1:]])


def set_up() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "capacity.settings")
    # Our matrices are small: a pool of threads for them only costs time, in each of several processes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Typer uses Rich only for help, and loads much of it.
    os.environ.setdefault("TYPER_USE_RICH", str(not {"--help", "help"}.isdisjoint(sys.argv)))
    # A snapshot or a simulation is some 300,000 objects. By default they would be searched for cycles again and again.
    gc.set_threshold(500_000, 2, 10)
    atexit.register(gc.freeze)
    try:
        django.setup()
    except ImproperlyConfigured as error:
        _exit(1, str(error))
    except OSError as error:
        _exit(1, f"Cannot use the data folder: {error}. Set HEADROOM_DATA_DIR to a folder that you may write to.")


def _exit(status: int, message: str) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(status)


def own_commands() -> dict[str, str]:
    """The app of each of Headroom's commands."""
    return {name: app for name, app in sorted(get_commands().items()) if app.startswith(("capacity.", "planner"))}


def _help() -> str:
    lines = ["Usage: headroom COMMAND [OPTIONS]", "", SUMMARY, "", "Commands:"]
    for name, app in own_commands().items():
        first_line = str(load_command_class(app, name).help or "").strip().partition("\n")[0]
        lines.append(f"  {name:<12}{first_line}")
    lines += ["", "Start with `headroom serve --demo`. `headroom COMMAND --help` explains a command."]
    return "\n".join(lines)
