"""The command line. Exit status: 0 done, 1 a gate failed, 2 bad input, 130 interrupted."""

from __future__ import annotations

import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from maskgauge import __version__
from maskgauge.cli.delivery import undelivered
from maskgauge.cli.messages import message_of
from maskgauge.embedding import get_cmake_dir

# Each command is the function of its name in the module of its name, imported only when it is used.
COMMANDS = [
    "calibrate",
    "characterize",
    "contrast",
    "compare",
    "demo",
    "filter",
    "gate",
    "merge",
    "monitor",
    "score",
    "sweep",
]


class BadInput(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        # NumPy's import would start a spinning thread on every CPU, for algebra that is not needed.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        gc.disable()  # Modules hold no garbage, so they are not searched, now or at the exit.
        try:
            command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        finally:
            gc.freeze()
            gc.enable()
        return command

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # A name may be beyond the console's encoding.
            sys.stdout.reconfigure(errors="backslashreplace")
        status: Any = 0
        errors: list[Exception] = []
        try:
            super().invoke(ctx)
        except SystemExit as stop:
            status = stop.code
        except (click.ClickException, click.exceptions.Exit):
            raise
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            sys.stdout.flush()
            os._exit(130)  # A normal exit would wait for threads that are deep in a large frame.
        except Exception as error:  # A traceback would exit with 1, as a failed gate does.
            errors.append(error)
        errors[:0] = undelivered(ctx)
        if faults := [each for each in errors if not isinstance(each, BrokenPipeError)]:
            command = self.get_command(ctx, ctx.invoked_subcommand or "")
            messages = dict.fromkeys(message_of(each, command) for each in faults)
            raise BadInput("\n".join(messages)) from faults[0]
        if errors:
            os._exit(status or 141)  # As after SIGPIPE. A normal exit would flush the pipe again.
        ctx.exit(status)


def print_cmake_dir(ctx: click.Context, _option: click.Parameter, asked: bool) -> None:
    if asked and not ctx.resilient_parsing:
        try:
            click.echo(get_cmake_dir())
        except FileNotFoundError as error:
            raise BadInput(str(error)) from error
        ctx.exit()


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="maskgauge")
@click.option(
    "--cmake-dir",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=print_cmake_dir,
    help="Show the folder of the CMake package, for maskgauge_DIR, and exit.",
)
def main() -> None:
    """How good a segmentation is, at the speed of reading the masks."""
