"""GitPython, for the work that no commit waits for. Importing it takes about as long as a whole check."""

from __future__ import annotations

from typing import Any

import git

from memtend.git.runner import failure


class Git(git.Git):
    """Its commands, not its object model, which is slow and does not honour `GIT_INDEX_FILE`."""

    def execute(self, command: Any, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(command, *args, **options)
        except git.CommandError as error:
            # GitPython keeps what git said as `stderr: '…'`.
            raise failure(command[1], self.working_dir, error.stderr.partition("'")[2][:-1]) from error
