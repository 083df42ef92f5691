"""Exact odds. The folder is not called `odds`, because `ccdsl.odds` is a public function."""
