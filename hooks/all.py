"""The `memory-all` hook runs every check in one process."""

from memtend import checks
from memtend.hooks.run import hook_for

main = hook_for(*checks.NAMES)
