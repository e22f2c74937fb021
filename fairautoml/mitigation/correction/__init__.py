"""ScoreCorrection: shift a model's scores by an estimate of each person's group."""
