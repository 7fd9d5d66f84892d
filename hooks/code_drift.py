"""The `memory-code-drift` hook finds notes that the code has made false."""

from memtend.hooks.run import hook_for

main = hook_for("code-drift")
