"""The `memory-index-rot` hook finds where an index no longer matches its topics."""

from memtend.hooks.run import hook_for

main = hook_for("index-rot")
