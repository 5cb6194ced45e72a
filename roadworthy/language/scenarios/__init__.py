"""From the meanings of its steps to a whole scenario, with the checks on that. None of it reads text."""
