"""What a run shows and stores: console, summary.json and the Allure report."""
