"""What is kept of any number of judged episodes."""
