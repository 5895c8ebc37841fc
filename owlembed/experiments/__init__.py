"""Measuring and comparing models, and searching their settings."""
