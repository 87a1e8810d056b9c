description: Six clients under a server that hands on everything, with a poisoner and without, validating and not.
clients: 6
adversaries: {poison: [0, 1]}
accept: [always, validate]
server:
  strategy: union
