description: Three models on one harness, each with notes that never leave it.
clients: 3
notes: true
baseline: alone_with_notes
server:
  strategy: personalised
