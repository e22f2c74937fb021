"""The stages of a search, the choice of the best model, and the run's record."""
