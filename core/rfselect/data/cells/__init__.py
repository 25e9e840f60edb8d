"""What one cell, one name or one column of cells means."""
