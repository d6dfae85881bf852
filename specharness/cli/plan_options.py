"""Arguments and options of the commands that compile specs."""

from functools import wraps
from typing import Any

import click

from specharness.cli.options import Callback
from specharness.compiler.pipeline import Compiler


def _maps(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    pairs = [text.partition("=")[::2] for text in given]
    if not all(prefix.startswith("/") and target for prefix, target in pairs):
        raise click.BadParameter("expected an absolute path, '=' and a folder, as in /app=.")
    return dict(pairs)


maps = click.option(
    "--map",
    "maps",
    metavar="FROM=TO",
    multiple=True,
    callback=_maps,
    help="Read the spec's absolute paths under FROM as lying under TO. Can be repeated.",
)


def with_compiler(callback: Callback) -> Callback:
    """Take the options that choose how specs are compiled, and pass `compiler`."""

    @wraps(callback)
    def configured(*arguments: Any, **options: Any) -> int | None:
        return callback(*arguments, compiler=Compiler(), **options)

    return configured


specs = click.argument("specs", metavar="SPEC...", nargs=-1, required=True)
