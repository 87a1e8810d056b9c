"""What a run would take, worked out without a model: `fedskill plan`."""
