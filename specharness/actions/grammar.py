"""The bash grammar, loaded at the least cost and fed round its known faults."""

import re
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec

from tree_sitter import Language, Node, Parser

from specharness.actions.words import QUOTED_SPACE


def _bash() -> Language:
    """The compiled part alone. Its package imports `importlib.resources`, a twentieth of a hook."""
    package = find_spec("tree_sitter_bash")
    spec = package and PathFinder.find_spec("_binding", package.submodule_search_locations)
    if not (spec and spec.loader):
        raise ImportError("tree-sitter-bash is not installed, or has no module `_binding`")
    spec.loader.exec_module(binding := module_from_spec(spec))
    return Language(binding.language())


_BASH = _bash()


def parse(line: str) -> Node:
    """The grammar drops an escaped space beside a quote, and a line break before a backslash."""
    line = re.sub(r"(?s)\\.", lambda pair: pair[0].replace(" ", QUOTED_SPACE), line)
    return Parser(_BASH).parse(line.replace("\n\\", "\n \\").encode(errors="replace")).root_node
