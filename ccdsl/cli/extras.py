"""Telling someone how to install a library that only one subcommand needs."""

import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from ccdsl.errors import mistake


def require_library(library: str, user: str) -> None:
    if find_spec(library) is None:
        quoted = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        hint = f"Run `{quoted([*_installer(), library])}`."
        raise mistake(f"{user} needs {library}, which is not installed.", hint)


def _installer() -> list[str]:
    """Return the command that adds a package to the environment that this program runs in."""
    environment = Path(sys.prefix)
    if (environment / "pipx_metadata.json").exists():
        return ["pipx", "inject", environment.name]
    if find_spec("pip") is None:  # uv makes its environments without pip.
        return ["uv", "pip", "install", "--python", sys.executable]
    return [sys.executable, "-m", "pip", "install"]
