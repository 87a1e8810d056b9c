description: Three clients of one model and one harness.
clients: 3
backbones: same
server:
  strategy: personalised
