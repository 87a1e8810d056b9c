description: Three models on one harness, each behind the outbound guard.
clients: 3
guard: true
server:
  strategy: personalised
