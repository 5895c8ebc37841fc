"""The review folder: writing it, and reading a curator's decisions back."""
