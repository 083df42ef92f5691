import tempfile

import pytest


def pytest_configure(config):
    """Keep the tests away from the user's own saves, packs and cache, from collection onwards."""
    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    for variable in ("CCDSL_HOME", "CCDSL_PACKS", "CCDSL_CACHE"):
        folder = tempfile.TemporaryDirectory()
        config.add_cleanup(folder.cleanup)
        patch.setenv(variable, folder.name)
