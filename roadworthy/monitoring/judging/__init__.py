"""The fast monitor: which decisions trigger a constraint, and how each turns out. meaning.py specifies it."""
