"""Formulas that both engines run, so that they cannot disagree on them."""
