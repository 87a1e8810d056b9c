"""Other programs' logs as a run folder: the FederatedSkill paper's layouts, and Harbor's job folders."""
