"""Turning stat blocks, JSON and spreadsheets into packs. Start at `importing.py`."""
