"""Where each named file lies. A bare name may have its folder or full path given elsewhere."""

import posixpath
import re
from dataclasses import dataclass, field
from functools import cached_property

from specharness.compiler.prose.doubts import doubt_about
from specharness.compiler.prose.mentions import Mention, extension
from specharness.compiler.prose.task import Task
from specharness.ledger.plan import Source

Place = tuple[str, tuple[Source, ...]]
"""A path, and the units beside the mention's own that it was taken from."""

_INSIDE = re.compile(r"\b(in|into|under|inside|to|at|within|directory|folder)( \w+){0,3}[ :(]*$")
_WORKING = re.compile(
    r"\b(work(ing)? (directory|folder|in|inside|from)|(paths are|paths) relative to)\b[^§]{0,20}$"
)
_PROJECT = re.compile(r"\b(project|repo|repository|codebase|app)\b[^§]{0,30}$")
_UNNAMED_FOLDER = re.compile(
    r"\b(in|into|to|under) (the|that|an?) (?!current|working|root)(\w+ )(folder|director)"
    r"|\b(next to|alongside|beside)\b"
)
_COLLECTIVE = re.compile(
    r"\b(all|every\w*|both|outputs?|files|results|deliverables|artifacts|following|them|it)\b"
)


@dataclass(eq=False)
class Named:
    """A file or folder, with every mention of it. With no `path`, its folder is uncertain."""

    path: str
    sources: tuple[Source, ...]
    mentions: list[Mention] = field(default_factory=list)
    edited: bool = False

    @cached_property
    def extension(self) -> str:
        return extension(self.path)

    @property
    def name(self) -> str:
        return self.mentions[0].name


def named_files(task: Task) -> list[Named]:
    places = {mention: _placed(mention, task) for mention in task.roles}
    full: dict[str, list[Mention]] = {}
    for mention, (path, _) in places.items():
        if "/" in path.rstrip("/"):
            full.setdefault(mention.name, []).append(mention)
    homes = _homes(task)
    files: dict[str, Named] = {}
    for mention, (path, cited) in places.items():
        if not (cited or mention.absolute):
            longer = [m for m in full.get(mention.name, ())[:20] if _ends_in(places[m][0], path)]
            asked = [m for m in longer if task.asks_for(m)]
            if same := asked or (longer if task.roles[mention] != "write" else []):
                path, cited = places[same[0]]
                cited += same[0].sources
            elif not (mention.folder or task.exists(path)):
                path, cited = _presumed(mention, homes, task)
        key = posixpath.normpath(path) if path else f"?{mention.path}"
        files.setdefault(key, Named(path, mention.sources + cited)).mentions.append(mention)
    return list(files.values())


def _presumed(mention: Mention, homes: list[Mention], task: Task) -> Place:
    """A name that is given no folder lies in the workspace, unless the text has another in mind."""
    top, nested, _ = mention.path.removeprefix("./").partition("/")
    if nested and not homes and not task.exists(top):
        folders = {m.path.rstrip("/"): m for m in task.folders}
        homes = [m for folder, m in folders.items() if task.exists(f"{folder}/{top}")]
    if len(homes) == 1:
        return _joined(homes[0].path, mention.path), homes[0].sources
    site = task.site
    projects = [m for m in task.folders if m.absolute and _PROJECT.search(m.before)]
    apart = site and projects and all(site.locate(m.path) != site.locate(".") for m in projects)
    unsure = homes or apart or (not nested and _UNNAMED_FOLDER.search(mention.sentence.words))
    return "" if unsure else mention.path, ()


def _ends_in(long: str, short: str) -> bool:
    return long.removeprefix("./").endswith("/" + short.removeprefix("./"))


def _placed(mention: Mention, task: Task) -> Place:
    """A relative name lies in the folder that its sentence, or the opening of its list, gives."""
    if mention.absolute:
        return mention.path, ()
    near = [m for m in reversed(task.named_in(mention.sentence)) if m is not mention]
    for lead in mention.sentence.passage.leads() if len(mention.before.split()) <= 6 else ():
        near += reversed(list(task.named_by(lead)))
    for folder in (m for m in near if m.folder):
        opposed = "read" in (task.roles[folder], task.roles[mention]) and (
            task.asks_for(folder) or task.asks_for(mention)
        )
        if folder.opens_line and folder.sentence != mention.sentence:
            base, cited = _placed(folder, task)
            return _joined(base, mention.path), folder.sources + cited
        if _INSIDE.search(folder.before) and not opposed:
            return _joined(folder.path, mention.path), folder.sources
    return mention.path, ()


def _homes(task: Task) -> list[Mention]:
    """The folders where the task says that its outputs go, or else that the work is done."""
    collecting = [
        folder
        for folder in task.folders
        if task.asks_for(folder)
        and _COLLECTIVE.search(folder.before)
        and all(m.folder for m in task.named_in(folder.sentence))
        and not doubt_about(folder)
    ]
    working = [m for m in task.folders if m.absolute and _WORKING.search(m.before)]
    return list({folder.path.rstrip("/"): folder for folder in collecting or working}.values())


def _joined(folder: str, name: str) -> str:
    """`out/a.json` in `/app/out` is `/app/out/a.json`."""
    folder, name = folder.rstrip("/"), name.removeprefix("./")
    first, _, rest = name.partition("/")
    return f"{folder}/{rest if rest and posixpath.basename(folder) == first else name}"
