# Save as .github/workflows/memory-expiry.yml. For OWNER/memtend@REF, name your copy of memtend and a tag or commit.
# A pull request is never blocked because a date has passed. This job is where that comes to light: it fails on
# what has expired or lapsed, and its summary also lists what is stale.
name: Memory expiry

on:
  schedule:
    - cron: "17 6 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  expiry:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # Ages come from history.
          persist-credentials: false
      - uses: OWNER/memtend@REF
        with:
          since: none
          checks: frontmatter dated-facts
