"""The forest engine: exact splits on ranked columns, many candidate variables at a time."""
