"""Serves a workspace to coding agents over the Model Context Protocol."""
