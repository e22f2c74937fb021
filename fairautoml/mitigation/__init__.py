"""The mitigations. Each gives a model that predicts without the sensitive columns."""
