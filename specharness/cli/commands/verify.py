import click

from specharness.cli import documents, options
from specharness.cli.difference_text import path_lines
from specharness.cli.output import one_line, print_json, say, working
from specharness.cli.status_text import completion_lines, evidence_lines
from specharness.ledger.values import listed
from specharness.proof.verification import verify


@click.command("verify")
@click.argument("receipt")
@click.option(
    "--key",
    "keys",
    metavar="PEM",
    multiple=True,
    required=True,
    help="A public key that you trust.",
)
@click.option("--workspace", metavar="DIR", help="Also compare this checkout's files.")
@click.option("--spec", "specs", metavar="FILE", multiple=True, help="Also prove it was in force.")
@options.as_json
def command(
    receipt: str,
    keys: tuple[str, ...],
    workspace: str | None,
    specs: tuple[str, ...],
    as_json: bool,
) -> int:
    """Check a receipt, with no ledger. Exits 0 if it holds."""
    with working("Verifying"):
        found = verify(documents.named(receipt), keys, workspace=workspace, specs=specs)
    if as_json:
        print_json(found)
        return 0 if found.ok else 1
    if found.completion:
        say(*completion_lines(found.completion), *evidence_lines(found.completion))
        for unit in found.not_enforced:
            text = one_line(f"{unit.source} ({unit.disposition}): {unit.source.text}", 140)
            say(f"  not enforced  {text}")
        if found.local:
            say(f"  not compared  {one_line(listed(found.local, 10), 1000)} (local dependencies)")
        say("")
    if found.differences:
        say("Files that are not as signed:", *path_lines(found.differences), "")
    if not found.ok:
        say(*(f"Not verified: {one_line(problem, 1000)}." for problem in found.problems))
        return 1
    files = "no workspace was" if workspace is None else f"{found.compared} files match those"
    spec = f"; {listed(specs)} was in force" if specs else ""
    say(
        f"Verified with {found.key}: {files} {'compared' if workspace is None else 'signed'}{spec}."
    )
    return 0
