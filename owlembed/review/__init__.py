"""The review folder that a curator opens."""
