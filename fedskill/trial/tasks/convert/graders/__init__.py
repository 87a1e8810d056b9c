"""Each is copied into a converted task as `tests/grader.py`, and runs in its sandbox."""
