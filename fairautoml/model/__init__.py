"""A fitted model: it predicts, explains, saves and loads."""
