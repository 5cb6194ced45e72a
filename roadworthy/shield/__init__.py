"""The guard around an agent."""
