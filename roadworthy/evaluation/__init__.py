"""Plans an evaluation, drives its chunks of seeds on the workers, and summarises the tallies."""
