"""The run folder and all that it holds. Resume, audit, report and `fedskill.load` read nothing else."""
