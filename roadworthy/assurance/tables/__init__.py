"""Reads hazard tables as people save them."""
