"""An agent CLI's only way to its model. It runs on the host, and the key stays there."""
