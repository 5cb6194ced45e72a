"""Scenarios said back in canonical words, which read as the same scenarios."""
