# Save as .pre-commit-config.yaml, put in the git URL and revision of memtend, and run `pre-commit install`.
# `memtend init --repo-url URL` writes the memory-all entry for you, and adds the merge driver.
default_install_hook_types: [pre-commit, pre-push, post-merge, post-rewrite]
repos:
  - repo: MEMTEND_GIT_URL
    rev: MEMTEND_REV
    hooks:
      - id: memory-all
        args: [--fix]
      - id: memory-credentials
        stages: [pre-push]
      - id: memory-refresh
