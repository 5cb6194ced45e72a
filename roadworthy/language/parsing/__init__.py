"""From the text of a step to all of its parses, or to a refusal that says how far it was understood."""
