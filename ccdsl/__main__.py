"""Where the `ccdsl` command starts."""

import sys


def main() -> None:
    try:
        # Imported here, so that Ctrl-C during the import is caught too.
        from ccdsl import cli

        cli.main(prog_name="ccdsl")
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)


if __name__ == "__main__":
    main()
