- id: mirror-review
  name: mirror-mcp review
  description: Have a model review what is staged, and stop the commit on a confirmed fault.
  entry: mirror-mcp review --diff staged --fail-on flawed --allow-empty
  language: golang
  pass_filenames: false
  always_run: true # A commit that only deletes has no files.
  verbose: true # An uncertain verdict passes, and must still be seen.
  stages: [pre-commit]
