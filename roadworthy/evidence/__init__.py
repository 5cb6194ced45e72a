"""Pictures of what happened: replays, timelines and distributions."""
