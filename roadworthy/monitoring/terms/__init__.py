"""The vocabulary: how each quantity, fact and average is measured on a Trace."""
