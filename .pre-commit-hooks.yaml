- id: gitnexus-refresh
  name: refresh the code graph
  description: Starts a background refresh, which indexes once git has finished.
  entry: gitnexus-kit-githook framework-refresh
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, post-commit, post-merge, post-checkout, post-rewrite]
  minimum_pre_commit_version: "3.2.0"

- id: gitnexus-check
  name: check that the code graph is fresh
  description: Fails the commit while the index is stale in a way that a refresh can clear, or cannot be checked.
  entry: gitnexus-kit-githook framework-check
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"

- id: gitnexus-notes
  name: check the notes on code
  description: Runs `gitnexus-kit note check`.
  entry: gitnexus-kit note check
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"

- id: gitnexus-impact
  name: check what the branch breaks
  description: Fails while code still names a definition that the branch has removed.
  entry: gitnexus-kit impact
  args: [--fail-on, broken]
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-push]
  minimum_pre_commit_version: "3.2.0"
