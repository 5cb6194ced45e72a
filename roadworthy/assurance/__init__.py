"""From results to a decision: hazards, traceability, acceptance and comparison."""
