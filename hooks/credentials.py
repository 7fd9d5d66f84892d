"""The `memory-credentials` hook finds secrets in notes."""

from memtend.hooks.run import hook_for

main = hook_for("credentials")
