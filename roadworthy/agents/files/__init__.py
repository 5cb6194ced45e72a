"""The files that models come in, read without running anything from them."""
