"""Splits, ranks and metrics."""
