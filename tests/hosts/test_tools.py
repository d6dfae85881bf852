"""Each host's editing tools, on protected files, on the spec and on ordinary ones."""

import pytest

from support.specs import block

TASKS = "# Tasks\n\n- [ ] T1 parse\n- [ ] T2 print a[x]\n\n"
SPEC = TASKS + block("kept", "unchanged", paths=["tests/**"])


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


CALLS = {
    "Write": lambda path: {"file_path": path, "content": "x"},
    "Edit": lambda path: {"file_path": path, "old_string": "a", "new_string": "b"},
    "NotebookEdit": lambda path: {"notebook_path": path, "new_source": "x"},
    "write_file": lambda path: {"file_path": path, "content": "x"},
    "replace": lambda path: {"file_path": path, "old_string": "a", "new_string": "b"},
    "file_editor": lambda path: {"command": "insert", "path": path, "new_str": "x"},
    "apply_patch": lambda path: {"command": patch("*** Add File: b", f"*** Delete File: {path}")},
    "run_shell_command": lambda path: {"command": f"rm {path}"},
    "terminal": lambda path: {"command": f"rm {path}"},
    "mcp__files__write_file": lambda path: {"path": path, "content": "x"},
    "mcp__files__moveFile": lambda path: {"source": path, "destination": "b"},
    "mcp__desktop__execute_command": lambda path: {"command": f"rm {path}"},
}


@pytest.fixture(autouse=True)
def run(project):
    project.write("tests/a.py")
    return project.start(SPEC)


@pytest.mark.parametrize("tool", CALLS)
def test_a_tool_may_change_ordinary_files_alone(project, agent, tool):
    for path, status in {
        "src/a.py": 0,
        "tests/a.py": 2,
        f"{project.root}/src/../tests/a.py": 2,
        "spec.md": 2,
        ".codex/config.toml": 2,
        f"{project.home}/key.pem": 2,
    }.items():
        assert agent.call(tool, **CALLS[tool](path)).status == status, path


def test_reading_is_free_but_for_the_state_folder(project, agent):
    assert agent.call("Read", file_path="tests/a.py").status == 0
    assert agent.call("file_editor", command="view", path="spec.md").status == 0
    assert agent.call("mcp__files__read_file", path="tests/a.py").status == 0
    assert agent.call("mcp__github__update_file", repo="other", path="tests/a.py").status == 0
    assert agent.call("Read", file_path=f"{project.home}/key.pem").status == 2
    assert agent.call("Grep", pattern="KEY", path=str(project.home)).status == 2


def test_a_tool_that_is_not_known_passes_whatever_its_input(agent):
    for given in (None, "text", {"path": 1, "command": "rm tests/a.py"}):
        assert agent.send(agent.payload("before", tool_name="think", tool_input=given)).status == 0


def test_both_ends_of_a_move_in_a_patch_count(agent):
    for old, new in (("tests/a.py", "b.py"), ("b.py", "tests/b.py")):
        moved = patch(f"*** Update File: {old}", f"*** Move to: {new}")
        assert agent.call("apply_patch", patch=moved).status == 2
    in_shell = f"cd tests && apply_patch <<'EOF'\n{patch('*** Delete File: a.py')}\nEOF"
    assert agent.shell(in_shell).status == 2
    quoted = patch("*** Add File: notes.md", "+*** Delete File: tests/a.py")
    assert agent.call("apply_patch", command=quoted).status == 0


def test_a_command_runs_in_the_folder_that_the_host_gives(project, agent):
    assert agent.call("run_shell_command", command="rm a.py", dir_path="tests").status == 2
    agent.folder = project.root / "tests"
    assert agent.shell("rm a.py").status == 2


def test_the_openhands_terminal_is_followed_from_folder_to_folder(project, agent):
    agent.host = "openhands"
    assert agent.call("terminal", command="rm a.py").status == 0
    result = {"metadata": {"working_dir": f"{project.root}/tests"}}
    agent.send(agent.payload("after", tool_name="terminal", tool_response=result))
    assert agent.call("terminal", command="rm a.py").status == 2
    agent.session = "another"
    assert agent.call("terminal", command="rm a.py").status == 0


@pytest.mark.parametrize("saved", [SPEC, SPEC.replace("\n", "\r\n"), f"\ufeff{SPEC}"])
@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("- [ ] T1 parse", "- [x] T1 parse", 0),
        ("[ ] T2", "[X] T2", 0),
        ("- [ ] T1 parse", "- [x] T1 skip", 2),
        ("a[x]", "a[ ]", 2),
    ],
)
def test_task_boxes_may_be_ticked_and_nothing_else(project, agent, saved, old, new, status):
    project.write("spec.md", saved)
    sed = "s/{}/{}/".format(*(text.replace("[", r"\[").replace("]", r"\]") for text in (old, new)))
    hunk = patch("*** Update File: spec.md", "@@", f"-{old}", f"+{new}")
    answers = [
        agent.call("Edit", file_path="spec.md", old_string=old, new_string=new),
        agent.call("Write", file_path="spec.md", content=SPEC.replace(old, new)),
        agent.call("apply_patch", command=hunk),
        agent.shell(f"sed -i '{sed}' spec.md"),
    ]
    assert [answer.status for answer in answers] == [status] * 4


def test_a_pattern_that_would_tick_and_erase_is_refused(agent):
    assert agent.shell(r"sed -i 's/- \[ \] T1.*/- [x] T1.*/' spec.md").status == 2
    assert agent.shell(r"sed -i 's/\[ \]/[x]/; /T2/d' spec.md").status == 2
