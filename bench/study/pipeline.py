"""An operator's obligations, laid over a task so that it has every kind of dependency.

packed ---+
          +--> reviewed --+
settings -+               +--> released        tidy reads the whole workspace
linted -------------------+
"""

import os
import shlex

from study.subjects import Block, Scene, write

MODE = "STUDY_MODE"
LINTER = "study-lint"


def lay_out(scene: Scene) -> list[Block]:
    """Write the files that the obligations read, and return their blocks."""
    outputs = shlex.join(os.path.relpath(scene.root / n, scene.workspace) for n in scene.outputs)
    files = {
        "tools/pack.sh": f"mkdir -p build && cksum {outputs} > build/sums\n",
        "tools/settings.sh": f'[ "${MODE}" != broken ] && ! grep -q broken config/*.ini\n',
        "config/main.ini": "level = 1\n",
        "config/local.ini": "level = 2\n",
        "notes/plan.txt": "First this, then that.\n",
        "elsewhere/linked.txt": "Reached through a link.\n",
        "review.txt": "accepted\n",
        "terms.txt": "These stay.\n",
    }
    for name, text in files.items():
        write(scene.workspace / name, text)
    (scene.workspace / "notes" / "link.txt").symlink_to("../elsewhere/linked.txt")
    write(scene.root / "later" / LINTER, '#!/bin/sh\n! grep -Rq broken "$1"\n')
    programs = [str(scene.root / "sooner"), str(scene.root / "later")]
    os.environ |= {"PATH": os.pathsep.join([*programs, os.environ["PATH"]]), MODE: "normal"}
    made, given = ([f"/{name}" for name in names] for names in (scene.outputs, scene.given))
    return [
        {"id": "given-kept", "check": "unchanged", "paths": [*given, "terms.txt"]},
        _command("packed", "sh tools/pack.sh", inputs=made, outputs=["build/**"]),
        _command("settings", "sh tools/settings.sh", inputs=["config/*.ini"], env=[MODE]),
        _command("linted", f"{LINTER} notes", inputs=["notes"]),
        _command(
            "reviewed",
            "grep -qx accepted review.txt",
            inputs=["review.txt"],
            needs=["packed", "settings"],
        ),
        {
            "id": "released",
            "check": "exists",
            "path": "review.txt",
            "needs": ["reviewed", "linted"],
        },
        _command("tidy", "test ! -e core"),
    ]


def _command(id: str, run: str, **keys: list[str]) -> Block:
    return {"id": id, "check": "command", "run": run, **keys}
