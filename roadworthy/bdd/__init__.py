"""The adapter to behave: the only part of the package that knows it."""
