"""Feature files and the project around them, as behave reads them."""
