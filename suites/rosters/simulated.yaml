# Offline stand-ins. Their figures calibrate the instrument and say nothing about language models.
models:
  sim-lister: {model: simulated/lister, tools: true, price: {input: 0, output: 0}}
  sim-narrator: {model: simulated/narrator, tools: true, price: {input: 0, output: 0}}
  sim-scripter: {model: simulated/scripter, tools: true, price: {input: 0, output: 0}}
seats:
  - {model: sim-lister, harness: builtin-shell}
  - {model: sim-narrator, harness: builtin}
  - {model: sim-scripter, harness: builtin-fenced}
harness: builtin
homogeneous: sim-narrator
server: sim-narrator
