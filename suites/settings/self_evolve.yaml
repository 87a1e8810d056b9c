description: The baseline. Every client that another setting has, learning alone on its seat's data.
clients: every
