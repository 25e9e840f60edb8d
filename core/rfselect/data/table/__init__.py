"""Step 2: from rows to a header and a grid, then to samples and variables, then to a dataset."""
