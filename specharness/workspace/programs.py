"""Find a program that we run ourselves, outside any sandbox."""

import os
import shutil


def installed(name: str) -> list[str]:
    """The real path of each one on the PATH. A relative entry would lead into the workspace."""
    folders = [at for at in os.get_exec_path() if at.startswith("/")]
    return [os.path.realpath(at) for f in folders if (at := shutil.which(name, path=f))]
