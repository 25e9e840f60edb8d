"""The words, tables and plots of panels and predictions."""
