"""What was asked, the limits, the errors and safe writes. No module here loads a learner."""
