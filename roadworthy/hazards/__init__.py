"""Hazard tables (HARA, FMEA or STPA), and how scenarios trace back to them."""
