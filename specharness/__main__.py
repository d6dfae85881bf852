"""The `specharness` command. A hook runs for every tool call, so it is served before all else."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"]:
        from specharness.supervisor.client import relay_hook

        relay_hook(sys.argv[2:])

        from specharness.hosts.process import parsed, serve

        if hook := parsed(sys.argv[2:]):
            serve(*hook)

    from specharness.cli.main import main

    main()


if __name__ == "__main__":
    if not sys.flags.safe_path:
        del sys.path[0]  # `-m` puts the current folder there, and nothing in it may be imported.
    main()
