# Save as .github/workflows/memory-alerts.yml. For OWNER/memtend@REF, name your copy of memtend and a tag or commit.
# It keeps the default branch's findings in the Security tab.
name: Memory alerts

on:
  push:
    branches: [main]

permissions:
  actions: read # The upload reads its own workflow run, which in a private repository needs this.
  contents: read
  security-events: write

jobs:
  alerts:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/memtend@REF
        with:
          sarif-file: memtend.sarif
      - if: ${{ !cancelled() && hashFiles('memtend.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@8aad20d150bbac5944a9f9d289da16a4b0d87c1e # v4.36.2
        with:
          sarif_file: memtend.sarif
          category: memtend
