"""What grown trees say of their out-of-bag samples: losses and permutation importance."""
