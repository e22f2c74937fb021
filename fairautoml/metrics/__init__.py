"""Loss, group rates, fairness and their intervals, computed from counts."""
