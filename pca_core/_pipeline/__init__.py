"""Runs roles, steps and the solver in turn: in memory, or over a stream."""
