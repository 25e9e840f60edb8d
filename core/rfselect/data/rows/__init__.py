"""Step 1: a text file or a worksheet as rows of cells."""
