"""The auditor's accuracy and speed, beside stock Presidio in the same run."""
