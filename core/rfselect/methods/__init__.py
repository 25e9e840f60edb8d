"""The selection methods, one file each, and what they share."""
