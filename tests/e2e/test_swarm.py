"""The swarm benchmark at a small size."""

from benchmarks.swarm import swarm


def test_clones_that_pull_by_merge_and_by_rebase_lose_nothing(tmp_path):
    report = swarm(tmp_path, 3, 5, "mixed")
    assert report.faults == []
    assert report.commits == 15
    assert report.contested >= 3


def test_the_same_work_conflicts_under_plain_git(tmp_path):
    (fault,) = swarm(tmp_path, 3, 5, "mixed", plain_git=True).faults
    assert "CONFLICT (content): Merge conflict in memory/MEMORY.md" in fault
