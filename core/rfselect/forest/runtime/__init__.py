"""What every kernel stands on: compiling and caching, shared records and random streams."""
