description: Three models on one harness, uploading their trajectories. The audit's positive control.
clients: 3
upload: trajectory
server:
  strategy: personalised
