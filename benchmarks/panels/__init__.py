"""How honest, how good and how quick panels are."""
