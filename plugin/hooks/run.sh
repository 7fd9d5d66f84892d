#!/bin/sh
# Exit 2 would stop the agent's tool, and a memtend that is too old for this command exits so.
if command -v memtend >/dev/null 2>&1; then
    memtend claude-hook || exit 1
elif [ "$1" = start ]; then
    echo '{"systemMessage": "The memtend plugin does nothing until the memtend command is on PATH."}'
fi
