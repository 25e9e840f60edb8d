"""The words and plots of a study, a tuning and a stability job."""
