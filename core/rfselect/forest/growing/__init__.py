"""Growing trees: drawing samples and candidates, searching for splits, and splitting."""
