"""Expressions, normal forms and reasoning. Nothing here reads files or imports torch."""
