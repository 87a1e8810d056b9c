description: The baseline of the settings with notes. Their clients, learning alone.
clients: every
notes: true
