"""Several looks at each variable, each a valid test alone. docs/choosing.md gives the argument."""
