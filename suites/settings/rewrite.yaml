description: Three models on one harness, each rewriting its patches to leave out what is private.
clients: 3
filters: [rewrite]
server:
  strategy: personalised
