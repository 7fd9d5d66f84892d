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
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # Every commit of the range is screened for credentials.
          persist-credentials: false
      - uses: OWNER/memtend@REF
