"""Metrics, the baseline and plots."""
