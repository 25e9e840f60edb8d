"""From a dataset and an analysis to what is analysed: checked, and in an order of its own."""
