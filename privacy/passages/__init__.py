"""Private text that leaves as text: copied word for word, or reworded."""
