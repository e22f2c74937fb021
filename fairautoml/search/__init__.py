"""The grid, the folds, the workers and the rule that chooses."""
