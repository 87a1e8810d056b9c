description: Three models on three harnesses.
clients: 3
harnesses: mixed
server:
  strategy: personalised
