# Save as .github/workflows/memory-alerts.yml. For OWNER/memtend@REF, name your copy of memtend and a tag or commit.
# It keeps the default branch's findings in the Security tab.
name: Memory alerts

on:
  push:
    branches: [main]

permissions:
  contents: read
  security-events: write

jobs:
  alerts:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/memtend@REF
        with:
          sarif-file: memtend.sarif
      - if: ${{ !cancelled() && hashFiles('memtend.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: memtend.sarif
          category: memtend
