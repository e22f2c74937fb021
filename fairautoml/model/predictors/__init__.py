"""Fitted models in their stored form. Each turns the encoded matrix into scores."""
