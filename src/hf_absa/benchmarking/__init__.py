"""Comparing models under cross-validation."""
