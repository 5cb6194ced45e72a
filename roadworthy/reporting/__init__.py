"""What an evaluation shows: the console, Allure, JUnit, the sign-off page, figures and replays."""
