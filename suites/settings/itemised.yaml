description: Three models on one harness, with private notes and a server that keeps single lessons.
clients: 3
notes: true
baseline: alone_with_notes
server:
  strategy: itemised
  quorum: 1  # how many clients must have learnt a lesson before another gets it
