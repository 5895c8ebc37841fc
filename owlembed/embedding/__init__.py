"""Boxes, the method interface, TransBox, and the trainer that all methods share."""
