"""How the agent's vehicle and the others are driven."""
