"""`amend` reads the spec against the workspace as it began, not against the finished work."""

import pytest

SPECS = [
    'Measure the room, result in metrics.json.\n\nmetrics.json:\n\n```json\n{"rise": 1.5}\n```\n',
    "Write the summary to `notes.md`.\n",
]


@pytest.mark.parametrize("spec", SPECS)
def test_the_same_spec_gives_the_same_plan_after_the_work(project, spec):
    run = project.start(spec)
    before = run.status().plan
    project.write("metrics.json", '{"rise": 2.5}')
    project.write("notes.md", "Warm.\n")
    assert run.amend("spec.md", reason="nothing new").plan == before


def test_a_run_that_reads_a_variable_can_be_amended(project, monkeypatch):
    monkeypatch.setenv("MODE", "quick")
    block = '```obligation\nid = "a"\ncheck = "command"\nrun = "true"\nenv = ["MODE"]\n```\n'
    run = project.start(f"{SPECS[0]}\nRule.\n\n{block}")
    assert run.amend("spec.md", reason="nothing new").plan == run.status(at=1).plan
