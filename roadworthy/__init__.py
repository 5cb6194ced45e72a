"""Roadworthy checks driving agents against safety constraints written in Gherkin."""
