"""The Numba engine for highway-v0 and highway-fast-v0, which gives the same episodes as highway-env."""
