"""A dataset's values, in whichever form takes the least memory. Every form reads as the same float64."""
