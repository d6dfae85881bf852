"""The entries of one folder, sorted into what a scan enters, reads and skips."""

import os
import re
from typing import NamedTuple

from specharness.workspace.ignores import Hides

LISTED = "\0\0"
"""Ends the key of a listing's stamp. A link's ends in one NUL."""

_UNDECODABLE = re.compile("[\ud800-\udfff]")


class Listing(NamedTuple):
    """Names in order. `files` are regular ones; `others` are links, pipes and the like."""

    folder: str
    files: list[str]
    folders: list[str]
    others: list[str]
    hidden: list[str]

    @classmethod
    def read(cls, folder: str, hides: Hides) -> "Listing":
        listing = cls(folder, [], [], [], [])
        with os.scandir(folder) as entries:
            for entry in entries:
                is_folder = entry.is_dir(follow_symlinks=False)
                if hides(name := entry.name, is_folder):
                    listing.hidden.append(name)
                elif entry.is_file(follow_symlinks=False):
                    listing.files.append(name)
                else:
                    (listing.folders if is_folder else listing.others).append(name)
        for names in listing[1:]:
            names.sort()
        return listing

    @classmethod
    def unpacked(cls, folder: str, text: str) -> "Listing | None":
        groups = [group.split("/") if group else [] for group in text.split("\0")]
        return cls(folder, *groups) if len(groups) == 4 else None

    @property
    def packed(self) -> str:
        """Joined by the two characters that no name holds. Empty, if a name cannot be stored."""
        text = "\0".join(map("/".join, self[1:]))
        return text if text.isascii() or not _UNDECODABLE.search(text) else ""

    @property
    def visible(self) -> list[str]:
        return self.files + self.folders + self.others

    @property
    def names(self) -> list[str]:
        return self.visible + self.hidden

    def statuses(self) -> list[os.stat_result]:
        """Of its files. The way to the folder is walked once, and not for each."""
        folder = os.open(self.folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            return [os.lstat(name, dir_fd=folder) for name in self.files]
        finally:
            os.close(folder)

    def paths(self, names: list[str]) -> list[str]:
        prefix = os.path.join(self.folder, "")
        return [prefix + name for name in names]
