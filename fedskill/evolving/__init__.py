"""One client learning from the user's own work, outside the benchmark."""
