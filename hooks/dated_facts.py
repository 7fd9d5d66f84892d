"""The `memory-dated-facts` hook finds facts that become false as time passes."""

from memtend.hooks.run import hook_for

main = hook_for("dated-facts")
