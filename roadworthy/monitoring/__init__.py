"""Quantities from a Trace, tallies from a constraint and a Trace, verdicts from a tally."""
