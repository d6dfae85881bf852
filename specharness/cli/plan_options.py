"""Arguments and options of the commands that compile specs."""

from functools import wraps
from typing import Any

import click

from specharness.cli.options import Callback
from specharness.compiler.pipeline import Compiler

_OPTIONS = ("blocks_only", "model", "model_url", "model_command", "model_timeout")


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

    @click.option(
        "--blocks-only", is_flag=True, help="Infer nothing: read `obligation` blocks alone."
    )
    @click.option("--model", metavar="NAME", default="", help="Also ask this model for checks.")
    @click.option(
        "--model-url",
        metavar="URL",
        default="",
        help="Its OpenAI-compatible endpoint. Default: $OPENAI_BASE_URL.",
    )
    @click.option(
        "--with",
        "model_command",
        metavar="COMMAND",
        default="",
        help="Ask a program instead: it reads a prompt and prints JSON.",
    )
    @click.option(
        "--model-timeout",
        metavar="SECONDS",
        default=300.0,
        help="How long to wait for each reply. Default: 300.",
    )
    @wraps(callback)
    def configured(*arguments: Any, **options: Any) -> int | None:
        compiler = Compiler(**{name: options.pop(name) for name in _OPTIONS})
        return callback(*arguments, compiler=compiler, **options)

    return configured


specs = click.argument("specs", metavar="SPEC...", nargs=-1, required=True)
