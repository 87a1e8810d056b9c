"""Real teams federate their own skills through a folder. See docs/teams.md."""
