"""Training agents with Stable-Baselines3 on the compiled engine."""
