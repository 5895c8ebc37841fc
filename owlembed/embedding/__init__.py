"""Boxes, TransBox and its trainer."""
