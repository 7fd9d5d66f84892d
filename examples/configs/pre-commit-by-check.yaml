# One hook for each check: delete those that you do not want. Each is a process, so memory-all is quicker.
default_install_hook_types: [pre-commit, pre-push, post-merge, post-rewrite]
repos:
  - repo: MEMTEND_GIT_URL
    rev: MEMTEND_REV
    hooks:
      - id: memory-credentials
      - id: memory-frontmatter
      - id: memory-duplicate-topic
      - id: memory-weak-description
      - id: memory-index-rot
      - id: memory-dated-facts
      - id: memory-hygiene
      - id: memory-privacy
      - id: memory-code-drift
      - id: memory-refresh
