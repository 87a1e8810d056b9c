description: The baseline. The clients that the chosen settings have, each learning alone on its seat's data.
clients: every
