- id: plugproof
  name: plugproof
  description: Check MCP servers and agent plugins the way each host will read them. It starts nothing and uses no network.
  entry: plugproof check
  language: node
  # A package is judged as a whole, and a deleted file can break it too.
  pass_filenames: false
  always_run: true
