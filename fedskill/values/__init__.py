"""Frozen, typed values. Nothing here runs a model or a command."""
