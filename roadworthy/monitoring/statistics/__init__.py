"""Confidence bounds, over a whole run and in the cells of its ranges."""
