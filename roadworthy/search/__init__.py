"""Hunting for violations in staged situations, and asking whether a violation could have been avoided."""
