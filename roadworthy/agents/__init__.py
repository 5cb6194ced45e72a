"""Agents: cards, safe loading, and a batch of observations to a batch of actions."""
