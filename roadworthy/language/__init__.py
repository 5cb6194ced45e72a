"""Step text to constraints: plain data, with units and error messages."""
