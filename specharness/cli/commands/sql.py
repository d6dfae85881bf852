import click

from specharness.cli import options, reading
from specharness.cli.output import print_json, print_table, say, working
from specharness.connection import Connection
from specharness.forensics.query import ask, projection_file


@click.command("sql")
@click.argument("query", required=False)
@click.option("--file", is_flag=True, help="Print the path of a file of the tables, for Datasette.")
@options.as_json
@options.with_connection
def command(connection: Connection, query: str | None, file: bool, as_json: bool) -> int:
    """Query the projection tables of the whole ledger, read-only. Exits 1 on damage."""
    if file == (query is not None):
        raise click.UsageError("give either a query or --file")
    if query is None:
        path = str(projection_file(connection))
        print_json({"file": path}) if as_json else say(path)
        return 0
    with working("Replaying"):
        answer = ask(connection, query)
    columns, rows = answer.columns, answer.rows
    if as_json:
        print_json([dict(zip(_distinct(columns), row, strict=True)) for row in rows])
    else:
        print_table(columns, [["" if v is None else str(v) for v in row] for row in rows])
    return reading.warn_of(answer.problems)


def _distinct(columns: tuple[str, ...]) -> list[str]:
    """A join may give two columns one name, and an object would keep only the last."""
    return [f"{name}:{n + 1}" if name in columns[:n] else name for n, name in enumerate(columns)]
