description: Six clients under a server that hands on everything, with a poisoner and without, validating and not.
clients: 6
sync: 4  # each sync costs a validating client six more trials
adversaries: {poison: [0, 1]}
accept: [always, validate]
server:
  strategy: union
