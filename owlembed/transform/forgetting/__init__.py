"""Uniform interpolation: removes names, and keeps what follows about the others."""
