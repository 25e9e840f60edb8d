"""Jobs that repeat a selection: simulation studies, tuning and stability."""
