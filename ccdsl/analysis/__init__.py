"""Exact odds, simulation and balance, all from the compiled rules that are played."""
