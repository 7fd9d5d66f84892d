# always_run: pre-commit passes no deleted or filtered file, and no file at all for a range that undoes itself.
# verbose: the output of a passing hook is hidden otherwise.
# language_version: a repo's `default_language_version` is for its own code, and may be too old for memtend.

- id: memory-all
  name: memory checks
  description: Runs every check in one process.
  entry: memory-all
  language: python
  language_version: python3
  stages: [pre-commit]
  types: []
  require_serial: true
  always_run: true
  verbose: true
  minimum_pre_commit_version: 3.2.0

- id: memory-credentials
  name: memory credentials
  description: Checks for secrets.
  entry: memory-credentials
  language: python
  language_version: python3
  stages: [pre-commit, pre-push]
  types: []
  require_serial: true
  always_run: true
  verbose: true
  minimum_pre_commit_version: 3.2.0

- id: memory-frontmatter
  name: memory frontmatter
  description: Checks frontmatter and freshness.
  entry: memory-frontmatter
  language: python
  language_version: python3
  stages: [pre-commit]
  types: []
  require_serial: true
  always_run: true
  minimum_pre_commit_version: 3.2.0

- id: memory-duplicate-topic
  name: memory duplicate topic
  description: Checks for topics said twice.
  entry: memory-duplicate-topic
  language: python
  language_version: python3
  stages: [pre-commit]
  types: []
  require_serial: true
  always_run: true
  minimum_pre_commit_version: 3.2.0

- id: memory-weak-description
  name: memory weak description
  description: Checks for descriptions that tell nothing.
  entry: memory-weak-description
  language: python
  language_version: python3
  stages: [pre-commit]
  types: []
  require_serial: true
  always_run: true
  minimum_pre_commit_version: 3.2.0

- id: memory-index-rot
  name: memory index rot
  description: Checks the index against its topics.
  entry: memory-index-rot
  language: python
  language_version: python3
  stages: [pre-commit]
  types: []
  require_serial: true
  always_run: true
  minimum_pre_commit_version: 3.2.0

- id: memory-dated-facts
  name: memory dated facts
  description: Checks for facts that go false by themselves.
  entry: memory-dated-facts
  language: python
  language_version: python3
  stages: [pre-commit]
  types: []
  require_serial: true
  always_run: true
  verbose: true
  minimum_pre_commit_version: 3.2.0

- id: memory-hygiene
  name: memory hygiene
  description: Checks for conflict markers, lost, hidden or planted text, and local files.
  entry: memory-hygiene
  language: python
  language_version: python3
  stages: [pre-commit]
  types: []
  require_serial: true
  always_run: true
  minimum_pre_commit_version: 3.2.0

- id: memory-privacy
  name: memory privacy
  description: Checks for personal details and pasted conversations.
  entry: memory-privacy
  language: python
  language_version: python3
  stages: [pre-commit]
  types: []
  require_serial: true
  always_run: true
  verbose: true
  minimum_pre_commit_version: 3.2.0

- id: memory-code-drift
  name: memory code drift
  description: Checks for notes that the code has made false.
  entry: memory-code-drift
  language: python
  language_version: python3
  stages: [pre-commit]
  types: []
  require_serial: true
  always_run: true
  verbose: true
  minimum_pre_commit_version: 3.2.0

- id: memory-refresh
  name: memory refresh
  description: Regenerates the index and the refresh queue after a merge or a rebase.
  entry: memory-refresh
  language: python
  language_version: python3
  stages: [post-merge, post-rewrite]
  pass_filenames: false
  require_serial: true
  always_run: true
  verbose: true
  minimum_pre_commit_version: 3.2.0
