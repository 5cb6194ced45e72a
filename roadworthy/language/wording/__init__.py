"""The rules that put a step in the engineer's own words into those of the grammar."""
