description: Three models on one harness, each withholding the lessons that concern a named party.
clients: 3
filters: [single_party]
server:
  strategy: personalised
