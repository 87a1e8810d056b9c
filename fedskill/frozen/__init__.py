"""The frozen protocol: make a library, freeze it, and score fresh agents that have it."""
