"""Find the command, run it, and turn any error into a message and an exit status."""

import gc
import io
import os
import pkgutil
import signal
import sys
from importlib import import_module
from typing import NoReturn

import click

from specharness.cli import commands
from specharness.cli.output import inert
from specharness.ledger.errors import SpecHarnessError

UNANSWERED = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            from specharness.ledger.rules.planning import suggestion

            ctx.fail(f"no command '{cmd_name}'{suggestion(cmd_name, self.list_commands(ctx))}")
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="specharness", prog_name="specharness")
def specharness() -> None:
    """Sign a completion only while every obligation of a spec has fresh evidence.

    Exit status: 0 yes, 1 no, 2 could not answer.
    """


def main() -> NoReturn:
    """A command returns its exit status, or nothing for 0."""
    gc.set_threshold(200_000)  # A scan or a replay makes many small objects, and no cycles.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)  # So that validators are ended too.
    try:
        status = _run()
        sys.stdout.flush()
        gc.freeze()  # Or leaving would look through every object for cycles.
        sys.exit(status)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)
    except click.ClickException as error:
        error.show()
    except KeyboardInterrupt:
        _complain("interrupted")
    except SpecHarnessError as error:
        _complain(str(error))
    except OSError as error:
        _complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except Exception as error:
        if os.environ.get("SPECHARNESS_DEBUG"):
            raise
        _complain(f"internal error: {error!r}; set SPECHARNESS_DEBUG=1 to see where")
    sys.exit(UNANSWERED)


def _run() -> int:
    try:
        with specharness.make_context("specharness", sys.argv[1:]) as context:
            return int(specharness.invoke(context) or 0)
    except click.exceptions.Exit as end:
        return end.exit_code


def _complain(message: str) -> None:
    print(f"specharness: {inert(message)}", file=sys.stderr)
