pytest_plugins = ["fedskill.plugin"]
