"""The adapter to behave's runner and formatters."""
