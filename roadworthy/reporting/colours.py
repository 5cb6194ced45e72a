"""Those that all pictures share."""

AGENT, OTHER, TRAFFIC = "#1f6fd0", "#f08c00", "#9aa3ad"
VIOLATION, FINE, INK = "#d62f2f", "#2e9e5b", "#22272e"
SERIES = (AGENT, OTHER, FINE, "#8250df", TRAFFIC)
