"""When a new fact is an old one with another value."""

import pytest

from memtend.checks.duplicate_topic.statements import restates


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("`POOL_SIZE` is 20.", "POOL_SIZE = 40"),
        ("`POOL_SIZE=20`", "`pool_size` is now 40, because imports queued up."),
        ("`POOL_SIZE` is 20 and `POOL_WAIT` is 3s.", "`POOL_WAIT`: 5 seconds"),
        ("`STRICT_MODE` is on.", "`STRICT_MODE` is `false`."),
        ("The upload timeout is 30 seconds.", "Upload timeout: 2 min"),
        ("The rate limit is 100 requests per minute.", "The rate limit is 1,000 requests per minute."),
        ("The default branch is `main`.", "The default branch is `trunk`."),
        ("We use Python 3.11.", "Language: Python 3.12"),
        ("The schema version is 1.9.", "The schema version is 1.10."),
        ("There are 14 warehouses in total.", "Total: 15 warehouses"),
        ("The CSV export is not started.", "CSV export: done"),
        ("Uploads retry 3 times.", "Uploads now retry 5 times."),
        ("Backups are kept for 30 days. [added: 2026-01-02]", "Backups are kept\nfor 2 weeks [source: call]"),
        ("The admin panel listens on port 8080.", "The admin panel listens on port 9090."),
        ("A basket holds 50 items at most.", "A basket holds 80 items at most."),
    ],
)
def test_another_value_restates(old, new):
    assert restates(new, old)
    assert restates(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("`POOL_SIZE` is 20.", "`POOL_SIZE` = 20"),
        ("`POOL_SIZE` is 20.", "`POOL_WAIT` is 40."),
        ("`POOL_SIZE` defaults to 20.", "`POOL_SIZE` is set to 40."),
        ("`POOL_SIZE` is 20.", "`POOL_SIZE` is 40 (for imports)."),
        ("`POOL_SIZE` is 20.", "Staging is small. `POOL_SIZE` is 4."),
        ("`POOL_SIZE` is 20.", "If `POOL_SIZE` is 1, `POOL_SIZE` is 2."),
        ("~~`POOL_SIZE` is 20.~~", "`POOL_SIZE` is 40."),
        ("`POOL_WAIT` is 120s.", "`POOL_WAIT` is 2 minutes."),
        ("`POOL_WAIT` is 120000.", "`POOL_WAIT` is 2 minutes."),
        ("`MAX_BODY` is 1 MB.", "`MAX_BODY` is 1,000 KB."),
        ("`STRICT_MODE` is on.", "`STRICT_MODE` is 1."),
        ("`DB_PASSWORD` is `••••`.", "`DB_PASSWORD` is `••••••`."),
        ("The rate limit is 100 requests per minute.", "The rate limit is 5 requests per second."),
        ("We use Python 3.12.", "We use Python 3.12.4."),
        ("Python 3.11+", "Python 3.12"),
        ("Phase 1 is done.", "Phase 2 is done."),
        ("Phase 1 is done.", "Phase 2 is not started."),
        ("Error 404 is never retried.", "Error 410 is never retried."),
        ("Never retry error 404.", "Never retry error 410."),
        ("The audit ran on 2026-03-01.", "The audit ran on 2026-04-01."),
        ("The leak was fixed in #41.", "The leak was fixed in #52."),
        ("A pool of 2 workers needs 4 GB.", "A pool of 4 workers needs 8 GB."),
        ("Always retry uploads.", "Never retry uploads."),
        ("", ""),
    ],
)
def test_the_same_value_or_another_subject_does_not(old, new):
    assert not restates(new, old)
    assert not restates(old, new)
