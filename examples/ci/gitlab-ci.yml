# Add to .gitlab-ci.yml. For MEMTEND_SOURCE, name your copy of memtend and a tag or commit.
.memtend:
  image: python:3.13
  variables:
    MEMTEND_SOURCE: git+https://git.example.com/OWNER/memtend.git@REF
    GIT_DEPTH: "0" # Every commit of the range is screened for credentials, and ages come from history.
  before_script:
    - pip install --quiet "$MEMTEND_SOURCE"

memory:
  extends: .memtend
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    # In a merged-results pipeline HEAD already holds the target branch, whose commits are not this request's.
    - memtend check --since "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"

# Needs a pipeline schedule. It fails on what has expired, and keeps the health report as an artifact.
memory-expiry:
  extends: .memtend
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - memtend audit --format html >memory-health.html || [ $? = 1 ]
    - memtend check --check frontmatter --check dated-facts
  artifacts:
    when: always
    paths: [memory-health.html]
