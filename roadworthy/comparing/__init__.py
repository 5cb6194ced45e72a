"""Agents side by side, from the rows of summaries: rankings, figures and paired tests."""
