- id: fedskill-audit
  name: fedskill audit
  description: Stop a commit whose files hold values from your private data. End `args` with --outgoing.
  entry: fedskill audit
  language: python
  require_serial: true
