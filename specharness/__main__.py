"""The `specharness` command."""


def main() -> None:
    from specharness.cli.main import main

    main()


if __name__ == "__main__":
    main()
