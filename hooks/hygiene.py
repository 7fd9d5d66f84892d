"""The `memory-hygiene` hook finds conflict markers, hidden text and files that must not be tracked."""

from memtend.hooks.run import hook_for

main = hook_for("hygiene")
