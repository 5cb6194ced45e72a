"""The reference engine: highway-env itself, with hooks for stages and faults."""
