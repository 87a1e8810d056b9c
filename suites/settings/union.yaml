description: Three models on one harness, each handed all that any has written.
clients: 3
server:
  strategy: union
