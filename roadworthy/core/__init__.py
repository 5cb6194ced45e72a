"""Plain data, protocols and plumbing, which every other package may use."""
