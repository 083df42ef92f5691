"""Where the `ccdsl` command starts."""

import gc
import sys

# The command owns its process, so it may tune Python. The library never does.
_FRAMES = 4000  # Each level of nesting, up to the limit of 100, takes several Python frames.
_OBJECTS_A_COLLECTION = 200_000  # Loading a pack makes many objects and next to no garbage.


def _skip_first_collection(phase: str, info: dict[str, int]) -> None:
    """Until now the objects are modules and rules, which last. Searching them would find little."""
    gc.callbacks.remove(_skip_first_collection)
    gc.freeze()


def main() -> None:
    sys.setrecursionlimit(max(_FRAMES, sys.getrecursionlimit()))
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    gc.callbacks.append(_skip_first_collection)
    try:
        # Imported here, so that Ctrl-C during the import is caught too.
        from ccdsl import cli

        cli.main(prog_name="ccdsl")
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)
    finally:
        gc.freeze()  # Spares Python a last garbage collection, which takes longer than a roll.


if __name__ == "__main__":
    main()
