"""Plans a run, cuts it into chunks of seeds, runs them and merges the tallies."""
