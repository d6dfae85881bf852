"""Specs with ids of their own: OpenSpec, spec-kit, Kiro, skills and agent guides."""

import pytest

import specharness
from specharness import InputError
from specharness.compiler.checks.exists import Exists
from specharness.compiler.checks.json import Json
from specharness.compiler.front_end import Inference, Reading
from specharness.compiler.pipeline import Pipeline
from specharness.compiler.specfile import SpecFile
from specharness.compiler.structure import Structure
from support.project import states
from support.specs import command

OPENSPEC = """\
# Export

## Purpose
Orders leave the shop as files.

## Requirements
### Requirement: Nightly export
The shop SHALL export its orders each night.

#### Scenario: No orders
- **WHEN** the day had no orders
- **THEN** write the file `empty.json`

### Requirement: Fax export
The shop SHALL save the orders to `fax.txt`.
"""
REMOVAL = """\
## REMOVED Requirements
### Requirement: Fax export
**Reason**: Nobody has a fax. It used to be that you MUST save the orders to `fax.txt`.

## ADDED Requirements
### Requirement: Mail export
The shop SHALL mail its orders.
"""
SPEC_KIT = """\
### User Story 1 - Pay (Priority: P1)

1. **Given** a basket, **When** I pay, **Then** I get a receipt.

### Functional Requirements

- **FR-001**: System MUST accept cards.
- **FR-002**: System MUST keep receipts for [NEEDS CLARIFICATION: how long?]
- **SC-001**: Paying takes under a minute.
"""
KIRO = """\
### Requirement 2: Search

#### Acceptance Criteria

1. WHEN a word is typed THEN the app SHALL list matches
1. The app shall ignore case

### 要件3: 表示

1. システムは結果を表示すること
"""


class Eager:
    """Infers checks from the last unit, whatever section it stands in."""

    name = "eager"

    def read(self, documents):
        cited = (documents[-1].pieces[-1].source,)
        return Reading([Inference(kind("sums.json"), cited) for kind in (Exists, Json)])


def compiled(project, **files):
    for name, text in files.items():
        project.write(f"{name}.md", text)
    return specharness.compile(*(f"{name}.md" for name in files), folder=project.root)


def named(plan):
    return {o.id: (o.disposition, o.source.line) for o in plan.obligations if o.check == "none"}


def test_openspec_keeps_its_names_and_a_scenario_is_no_deliverable(project):
    plan = compiled(project, spec=OPENSPEC)
    assert named(plan) == {
        "Nightly export": ("advisory", 8),
        "Nightly export/No orders": ("advisory", 10),
        "Fax export": ("advisory", 15),
    }
    assert [u.disposition for u in plan.units if u.source.line in (4, 12)] == [
        "residual",
        "advisory",
    ]


def test_a_change_takes_back_what_it_removes(project):
    project.write("openspec/specs/export/spec.md", OPENSPEC)
    project.write("openspec/changes/mail/specs/export/spec.md", REMOVAL)
    project.write("openspec/changes/archive/old/tasks.md", command("old", "false"))
    plan = specharness.compile("openspec", folder=project.root)
    assert not [o for o in plan.obligations if o.disposition == "hard"]
    assert named(plan)["Fax export"] == ("abstain", 3)
    assert named(plan)["Mail export"] == ("advisory", 7)
    assert plan.units[-1].reason == "removed by openspec/changes/mail/specs/export/spec.md:2"


def test_spec_kit_keeps_its_ids_and_abstains_where_it_asks_a_question(project):
    assert named(compiled(project, spec=SPEC_KIT)) == {
        "US1": ("advisory", 1),
        "US1.1": ("advisory", 3),
        "FR-001": ("advisory", 7),
        "FR-002": ("abstain", 8),
        "SC-001": ("advisory", 9),
    }


@pytest.mark.parametrize("space", [" ", "\u00a0"])
def test_kiro_criteria_are_numbered_as_its_tasks_cite_them(project, space):
    found = named(compiled(project, requirements=KIRO.replace("1. ", f"1.{space}")))
    assert list(found) == ["Requirement 2", "2.1", "2.2", "Requirement 3", "3.1"]


@pytest.mark.parametrize(
    "text",
    [
        "Logs must stay small.",
        "## Logs SHALL stay small",
        "| logs | MUST stay small |\n|---|---|",
        "```\nYOU MUST ASK FIRST\n```",
        "> Logs **shall** stay small.",
        "ログは小さくなければならない",
        "- NEVER log a password",
        "- Prefer small logs",
    ],
)
def test_a_direction_without_a_check_is_never_residual(project, text):
    assert compiled(project, AGENTS=text).units[0].disposition == "advisory"


def test_must_and_must_not_abstain_and_name_each_other(project):
    plan = compiled(project, a="- FR-1: The app MUST send mail.", b="The app must not send mail.")
    assert [(unit.disposition, unit.reason[:21]) for unit in plan.units] == [
        ("abstain", "conflicts with b.md:1"),
        ("abstain", "conflicts with a.md:1"),
    ]
    assert named(plan) == {"FR-1": ("abstain", 1)}


def test_a_ticked_box_is_not_evidence(project):
    project.write("tasks.md", "- [x] T001 Take cards\n- [x] 1.2 Take cash\n")
    project.write("checks.md", command("cards", "false", requirement="T001"))
    run = project.harness.start("tasks.md", "checks.md", folder=project.root)
    assert states(run.check()) == {"cards": "failed"}
    assert run.status().obligations[1].reason == "a ticked box is a claim, not evidence"
    assert not run.finalize().completion


def test_a_side_file_binds_checks_and_the_completion_lists_the_rest(project):
    project.write("spec.md", SPEC_KIT)
    side = command("cards", "true", requirement="fr-001") + command("SC-001", "true")
    project.write("checks.md", side)
    run = project.harness.start("spec.md", "checks.md", folder=project.root)
    assert [str(o.source) for o in run.check().obligations[:2]] == ["spec.md:7", "spec.md:9"]
    assert run.finalize().completion.not_proven == ("US1", "US1.1", "FR-002")


def test_a_scenario_is_bound_by_its_title(project):
    plan = compiled(project, spec=OPENSPEC, checks=command("x", "true", requirement="No orders"))
    assert {u.disposition for u in plan.units if u.label.endswith("No orders")} == {"hard"}


def test_an_id_in_two_files_needs_the_file(project):
    with pytest.raises(InputError, match=r"c\.md:7: .*'a\.md#FR-001' at a\.md:7, 'b\.md#FR-001'"):
        compiled(project, a=SPEC_KIT, b=SPEC_KIT, c=command("x", "true", requirement="FR-001"))
    side = command("x", "true", requirement="b.md#FR-001")
    plan = compiled(project, a=SPEC_KIT, b=SPEC_KIT, c=side)
    assert str(plan.obligations[0].source) == "b.md:7"
    assert "a.md#FR-001" in named(plan)


def test_an_unknown_id_is_an_error_with_the_nearest(project):
    with pytest.raises(InputError, match="no spec has 'FR-01'; did you mean 'FR-001'"):
        compiled(project, spec=SPEC_KIT, checks=command("x", "true", requirement="FR-01"))


def test_a_folder_stands_for_its_specs(project):
    for name in ["b.md", "a/SKILL.md", "a/notes.md", ".cache/c.md", "node_modules/d.md", "e.txt"]:
        project.write(f"specs/{name}", "Text.")
    project.write("specs/empty.md")
    plan = specharness.compile("specs", "specs/b.md", folder=project.root)
    assert [spec.file for spec in plan.specs] == ["specs/a/SKILL.md", "specs/b.md"]
    project.write("bare/e.txt")
    with pytest.raises(InputError, match="bare: the folder has no Markdown file"):
        specharness.compile("bare", folder=project.root)


def test_compile_shows_reasons_and_how_much_is_enforced(project):
    project.write("spec.md", SPEC_KIT + "\n" + command("cards", "true", requirement="FR-001"))
    shown = project.cli("compile", "spec.md", expect=0).stdout
    assert "it is marked as needing clarification" in shown
    assert "written as cards" in shown
    assert "Enforced: 1 of 6 units that direct the work (16%)" in shown


@pytest.mark.parametrize(
    ("name", "before", "reason"),
    [
        ("spec", "### Requirement: Sums\n", ""),
        ("spec", "### Requirement: Sums\n#### Scenario: Late\n", "only in the situation"),
        ("spec", "## REMOVED Requirements\n### Requirement: Sums\n", "this change removes it"),
        ("design", "", "background to a spec"),
    ],
)
def test_only_a_standing_requirement_yields_a_hard_check(name, before, reason):
    text = before + "Write the sums to `sums.json`."
    specs = [SpecFile("tasks.md", "Nothing."), SpecFile(f"{name}.md", text)]
    plan = Pipeline([Structure(), Eager()]).compile(specs).plan
    (inferred,) = [o for o in plan.obligations if o.check != "none"]
    assert (inferred.check, inferred.disposition) == ("json", "advisory" if reason else "hard")
    assert reason in inferred.reason


def test_blocks_only_infers_nothing(project):
    project.write("spec.md", "Write the sums to `sums.json`.\n\n" + command("tests", "true"))
    plan = project.cli("compile", "spec.md", "--blocks-only", "--json", expect=0).json
    assert [obligation["id"] for obligation in plan["obligations"]] == ["tests"]
