# Save as .github/workflows/memory.yml. For OWNER/memtend@REF, name your copy of memtend and a tag or commit.
name: Memory

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  memory:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # Every commit of the range is screened for credentials.
          persist-credentials: false
      - uses: OWNER/memtend@REF
