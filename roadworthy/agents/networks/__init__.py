"""From the weights of a model to a policy."""
