import pytest

from specharness import Harness
from specharness.ledger.commands import Observe
from support.project import states
from support.proofs import copied
from support.specs import block, command
from support.traces import act, commit, proposal

HOSTILE = "</script><img src=x onerror=alert(1)><!--$script\u202e"


@pytest.fixture
def run(project):
    """Refused, repaired, signed, edited, amended, and signed again."""
    project.write("src/app.txt", "wrong")
    build = command("build", "cat src/app.txt; grep -q right src/app.txt", inputs=["src"])
    rest = block("docs", "exists", path="spec.md", needs=["build"])
    rest += block("push", "forbid", "Never push.", command="git push")
    run = project.start("# Title\n\n" + build + block("old", "exists", path="src") + rest)
    for content in ("wrong", "right", "right again"):
        act(project, run, "Edit", writes=["src/app.txt"], actor="coder")
        project.write("src/app.txt", content)
        run.check()
        run.finalize()
    project.write("spec.md", build + rest)
    run.amend("spec.md", reason="drop the old one")
    run.check()
    assert run.finalize().completion
    return run


def last(run, type):
    return list(run.log(types=[type]))[-1].seq


def go_to(page, seq):
    page.fill("#number", str(seq))
    page.press("#number", "Enter")


def test_the_verdict_and_signer_come_first_even_without_scripts(project, run, opened):
    text = opened(run, java_script_enabled=False).inner_text("body")
    assert text.startswith("Signed\n")
    assert project.harness.key() in text
    assert "drop the old one" in text


def test_a_completion_that_no_longer_holds_is_not_shown_as_signed(project, run, opened):
    project.write("src/app.txt", "edited")
    page = opened(run)
    assert page.inner_text("h1") == "Not signed"
    assert "build is stale" in page.inner_text("#verdict")
    assert "no longer holds" in page.inner_text("#verdict")


def test_scrubbing_by_keyboard_agrees_with_status_at_every_event(run, opened):
    page = opened(run)
    page.press("#cursor", "Home")
    for seq in range(1, run.status().seq + 1):
        status = run.status(seq)
        marks = dict(
            text.split("\n")[-1].split(": ")
            for text in page.locator(".marks").locator("button").all_inner_texts()
        )
        assert marks == states(status) | {"push": "guard"}, seq
        assert ("not signed" not in page.inner_text("#then")) == bool(status.completion), seq
        page.keyboard.press("ArrowRight")


def test_keys_jump_between_changes_and_choose_an_obligation(run, opened):
    page = opened(run, "#1")
    page.keyboard.press("n")
    assert page.input_value("#number") == str(next(run.log(types=["evidence"])).seq)
    page.focus("#drawing button[data-key=docs]")
    page.keyboard.press("Enter")
    assert page.inner_text("#evidence").startswith("docs")
    assert page.evaluate("document.activeElement.dataset.key") == "docs"
    page.keyboard.press("p")
    assert page.input_value("#number") == "1"


def test_a_click_on_the_timeline_shows_the_evidence(run, opened):
    page = opened(run)
    box = page.locator("#lanes .span.failed").bounding_box()
    page.mouse.click(box["x"] + 4, box["y"] + 4)
    assert "exited 1" in page.inner_text("#evidence")
    assert page.inner_text("#evidence pre") == "wrong"


def test_the_graph_shows_the_path_of_an_invalidation(run, opened):
    seq = list(run.log(types=["observation"], paths=["src/app.txt"]))[-1].seq
    page = opened(run, f"#{seq}")
    assert page.inner_text("#cause") == (
        f"src/app.txt changed at event {seq}, after coder wrote there at event {seq - 1}. "
        "That made build, old, docs stale."
    )
    assert page.locator(".node.hit").all_inner_texts() == ["Δ src"]
    assert page.locator(".edge.hit").count() == 3


def test_states_differ_in_more_than_colour(run, opened):
    page = opened(run)
    looks = page.locator("#legend .span").evaluate_all(
        """spans => spans.map(span => {
            const style = getComputedStyle(span);
            return [span.textContent, style.backgroundImage != 'none', style.outlineStyle];
        })"""
    )
    assert len({mark for mark, *_ in looks}) == len(looks) == 4
    assert len({tuple(fill) for _, *fill in looks}) >= 3


def test_it_fits_a_phone(run, opened):
    page = opened(run, viewport={"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_text_from_specs_files_and_validators_stays_text(project, opened):
    project.write("say.txt", HOSTILE)
    spec = command("__proto__", "cat say.txt; false", text=f"Say `{HOSTILE}`.")
    run = project.start(spec + block("<b>id", "exists", path="say.txt"))
    run.check()
    act(project, run, HOSTILE, commands=[(HOSTILE,)], actor=HOSTILE)
    project.write(HOSTILE)
    run.amend("spec.md", reason=HOSTILE)
    page = opened(run)
    shown = HOSTILE.replace("\u202e", "\\u202e")
    for part in ("#verdict", "#units", "#evidence pre", "#events", "#cause"):
        assert shown in page.inner_text(part), part
    for seq in range(1, run.status().seq + 1):
        go_to(page, seq)
        assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


@pytest.mark.parametrize("seq", [1, 9])
def test_a_damaged_run_says_so_and_shows_what_comes_before(project, run, opened, tmp_path, seq):
    gap = f"DELETE FROM stored_events WHERE originator_version = {seq}"
    with Harness(ledger=copied(project.ledger, tmp_path / "copy.db", gap)) as harness:
        page = opened(harness.run(run.id))
    assert page.inner_text("h1") == f"Damaged at event {seq}"
    assert page.is_visible("main") == (seq > 1)


def test_ten_thousand_events_are_drawn_a_window_at_a_time(project, run, opened):
    edits = [
        (
            proposal("Edit", writes=[f"src/{n}.txt"]),
            Observe({"path:src": {f"src/{n}.txt": "file:0"}}),
        )
        for n in range(5000)
    ]
    commit(project, run, *(step for edit in edits for step in edit))
    page = opened(run)
    assert int(page.input_value("#number")) > 10_000
    page.fill("#search", "edit src/4321.txt")
    page.click("#events button")
    assert "src/4321.txt" in page.inner_text("#event")
    page.select_option("#zoom", label="All events")
    go_to(page, last(run, "completion"))
    assert "not signed" not in page.inner_text("#then")
    assert page.locator("*").count() < 2000
