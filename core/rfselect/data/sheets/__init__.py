"""Step 3: joining a sample sheet to the data."""
