"""Commands whose result is a file."""

import sys
from pathlib import Path

import click

output = click.option("--output", "-o", metavar="FILE", help="Default: standard output.")
always_json = click.option("--json", is_flag=True, expose_value=False, help="It always is.")


def write(content: bytes, output: str | None) -> None:
    if output in (None, "-"):
        sys.stdout.buffer.write(content)
    else:
        Path(str(output)).write_bytes(content)


def named(argument: str) -> bytes | str:
    """`-` stands for standard input."""
    return sys.stdin.buffer.read() if argument == "-" else argument
