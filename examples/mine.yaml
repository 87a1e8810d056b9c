description: The example strategy, behind the example filter.
filters: [no_examples]
server:
  strategy: best_wins
  margin: 0.1
