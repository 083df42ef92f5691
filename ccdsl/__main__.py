"""Where the `ccdsl` command starts."""

import gc
import sys

_ALLOCATIONS_PER_COLLECTION = 200_000  # Starting up makes many objects and next to no garbage.


def main() -> None:
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    try:
        # Imported here, so that Ctrl-C during the import is caught too.
        from ccdsl import cli

        cli.main(prog_name="ccdsl")
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)


if __name__ == "__main__":
    main()
