description: One library that learns from all three seats' tasks, as if their data could be pooled.
clients: 3
pooled: true
