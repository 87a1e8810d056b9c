"""Runs a task with a Dockerfile in bubblewrap: its files and packages over this machine's own programs."""
