"""The `memory-weak-description` hook finds descriptions that tell a reader nothing."""

from memtend.hooks.run import hook_for

main = hook_for("weak-description")
