"""The `memory-duplicate-topic` hook finds topics that repeat or contradict each other."""

from memtend.hooks.run import hook_for

main = hook_for("duplicate-topic")
