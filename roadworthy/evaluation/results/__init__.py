"""What a run found, in words and as the rows of a summary."""
