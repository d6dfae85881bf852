"""What programs can rely on, one line for each name. Run it to print the lines."""

import dataclasses
import inspect
import typing

import click
import msgspec

import specharness
from specharness.cli.main import specharness as command_line
from specharness.compiler import checks


def commands():
    """The spellings of each option of each command."""
    context = click.Context(command_line)
    return {
        name: [
            parameter.opts
            for parameter in command_line.get_command(context, name).params
            if isinstance(parameter, click.Option)
        ]
        for name in command_line.list_commands(context)
    }


def surface():
    lines = [line for name in specharness.__all__ for line in _lines(name)]
    for name, options in commands().items():
        lines.append(f"specharness {name} {' '.join(sorted(o for opts in options for o in opts))}")
    for name in checks.kinds():
        lines.append(f"check {name}: {' '.join(checks.kind(name).__struct_encode_fields__)}")
    return [line.strip() for line in lines]


def _lines(name):
    value = getattr(specharness, name)
    if not isinstance(value, type):
        yield name + _signature(value)
    elif issubclass(value, Exception):
        yield f"{name}({value.__base__.__name__})"
    else:
        is_value = issubclass(value, msgspec.Struct) or dataclasses.is_dataclass(value)
        is_opened = name in ("Compiler", "Harness", "Ledger")
        yield name + (_signature(value) if is_value or is_opened else "")
        fields = typing.get_type_hints(value) if is_value else ()
        for member, found in sorted(vars(value).items()):
            if not member.startswith("_") and member not in fields:
                yield f"{name}.{member}{_signature(found) if inspect.isfunction(found) else ''}"


def _signature(function):
    """Names, order and which are optional. Annotations are spelled differently by each Python."""
    bare = [
        p.replace(annotation=p.empty, default=p.empty if p.default is p.empty else ...)
        for p in inspect.signature(function).parameters.values()
        if p.name != "self"
    ]
    return str(inspect.Signature(bare)).replace("=Ellipsis", "=")


if __name__ == "__main__":
    print(*surface(), sep="\n")
