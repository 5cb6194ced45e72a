"""What a run will do, and all that is refused before it starts."""
