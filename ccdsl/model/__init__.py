"""The checked ruleset as data: kinds, events, types and the IR."""
