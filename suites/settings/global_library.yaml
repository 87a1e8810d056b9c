description: Three models on one harness, with one library for all.
clients: 3
server:
  strategy: global
