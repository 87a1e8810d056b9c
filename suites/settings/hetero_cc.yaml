description: Three models on one harness.
clients: 3
backbones: mixed  # or same
harnesses: same  # or mixed
partition: replicate  # or round_robin, block, random
sync: 1  # merge every so many rounds, or at the end
server:
  strategy: personalised  # or global, reward_weighted
