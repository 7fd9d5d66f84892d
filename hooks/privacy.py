"""The `memory-privacy` hook finds personal details and pasted conversations."""

from memtend.hooks.run import hook_for

main = hook_for("privacy")
