"""What the parties exchange: libraries, patches, messages, tasks and trajectories."""
