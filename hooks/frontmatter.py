"""The `memory-frontmatter` hook finds broken frontmatter and topics that are past their dates."""

from memtend.hooks.run import hook_for

main = hook_for("frontmatter")
