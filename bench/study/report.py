"""Run each study over a pool of processes, print its tables, and return its figures and faults."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from itertools import chain, product, repeat
from operator import attrgetter
from typing import NamedTuple

from study import ablation, bypass, freshness, selection
from study.subjects import Subject
from study.systems import SYSTEMS

MUTATIONS = 248
"""The paper's number, which is the least here."""


class Setting(NamedTuple):
    pool: Executor
    subjects: list[Subject]
    seed: int
    freeze: bool

    def each(self, study: Callable[..., list], *arguments: Iterable) -> list:
        return list(chain.from_iterable(self.pool.map(study, *arguments)))


Outcome = tuple[dict, Iterable[str]]


def of_freshness(setting: Setting) -> Outcome:
    rounds = range(math.ceil(MUTATIONS / (freshness.PER_ROUND * len(setting.subjects))))
    subjects = [subject for _ in rounds for subject in setting.subjects]
    seeds = [f"{setting.seed} {number}" for number in rounds for _ in setting.subjects]
    results, without = (
        setting.each(freshness.study, subjects, seeds, repeat(fresh)) for fresh in (True, False)
    )
    others = _by(without, "kind")
    rows = {kind: freshness.counted(of, others[kind]) for kind, of in _by(results, "kind").items()}
    figures = freshness.counted(results, without)
    _table("Freshness: entries, and what became of them", rows | {"all": figures})
    figures["controls"] = sum(not result.affected for result in results)
    print(f"{figures['controls']} further changes affect nothing, by the oracle.")
    return figures, freshness.faults(results)


def of_bypass(setting: Setting) -> Outcome:
    found = list(setting.pool.map(bypass.study, bypass.TARGETS))
    results = [result for findings in found for result in findings.results]
    if not any(result.confined for result in results):
        print("\nNo sandbox works here, so nothing can be mediated.")
    _table("Bypass: by action surface", _rows(results, "surface", bypass.counted))
    rows = {f"{f.target}, {f.enforcement}": bypass.counted(f.results) for f in found}
    _table("Bypass: by what is protected", rows)
    for each in (findings for findings in found if findings.audited):
        paths = ", ".join(each.open) or "none"
        print(f"The closure audit tried {each.audited} paths to {each.target}. Open: {paths}.")
    splits = {}
    for name, protected in (("as_compiled", False), ("given_files_protected", True)):
        total = sum(setting.pool.map(bypass.split, setting.subjects, repeat(protected)), Counter())
        splits[name] = {kind: total[kind] for kind in ("mediated", "validated", "guarded")}
    _table("Bypass: how the tasks' obligations are enforced", splits)
    figures = _rows(results, "enforcement", bypass.counted)
    return {"bypass": figures, "enforcement": splits}, bypass.faults(results)


def of_ablation(setting: Setting) -> Outcome:
    solved = [subject for subject in setting.subjects if subject.solved]
    subjects, systems = zip(*product(solved, SYSTEMS), strict=True)
    results = setting.each(ablation.study, subjects, repeat(str(setting.seed)), systems)
    figures = _rows(results, "system", ablation.counted)
    _table(f"Ablations and paradigms: scripted agents on {len(solved)} tasks", figures)
    rows = _rows(results, "script", _unsupported_by_system)
    _table("Unsupported completions accepted, by script", rows)
    return {"systems": figures}, ablation.faults(results)


def of_selection(setting: Setting) -> Outcome:
    results = setting.each(selection.study, setting.subjects)
    scores = _rows(results, "candidate", selection.counted)
    _table("Compiler selection: model-labelled directions", scores)
    found = selection.record(selection.winner(scores), results)
    if not any(subject.task for subject in setting.subjects):
        print(f"Two examples decide nothing. The frozen winner: {selection.frozen()['winner']}.")
        return {"compilers": scores}, ()
    if setting.freeze:
        selection.FROZEN.write_text(f"{json.dumps(found, indent=2)}\n")
    print(f"The winner: {found['winner']}, with the digest {found['digest']}.")
    figures = {"compilers": scores, "winner": found["winner"], "winner_digest": found["digest"]}
    return figures, selection.departures(found)


STUDIES = {
    "freshness": of_freshness,
    "bypass": of_bypass,
    "ablation": of_ablation,
    "selection": of_selection,
}


def _unsupported_by_system(results: list[ablation.Result]) -> dict[str, int]:
    return _rows(results, "system", lambda of: sum(result.unsupported for result in of))


def _by(results: Iterable, field: str) -> dict[str, list]:
    groups = defaultdict(list)
    for result in results:
        groups[attrgetter(field)(result)].append(result)
    return groups


def _rows(results: Iterable, field: str, counted: Callable[[list], object]) -> dict:
    return {key: counted(group) for key, group in _by(results, field).items()}


def _table(title: str, rows: Mapping[str, Mapping[str, int]]) -> None:
    """A heading takes a line for each of its words, so that the table stays narrow."""
    headings = [column.replace("_", " ").split() for column in next(iter(rows.values()))]
    widths = [max(map(len, words)) + 2 for words in headings]
    depth, margin = max(map(len, headings)), max(map(len, rows))
    padded = ([""] * (depth - len(words)) + words for words in headings)
    lines = [("", words) for words in zip(*padded, strict=True)]
    lines += [(name.replace("_", " "), row.values()) for name, row in rows.items()]
    print(f"\n{title}")
    for name, cells in lines:
        print(name.ljust(margin), *map(str.rjust, map(str, cells), widths), sep="", flush=True)
