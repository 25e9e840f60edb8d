"""Random-forest variable selection for omics data."""

__version__ = "0.1.0"
