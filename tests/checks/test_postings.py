import pytest

from memtend.checks.duplicate_topic.overlap import Postings
from memtend.gate.snapshot import of_staged
from memtend.notes.document import per_note
from memtend.stores.workspace import workspace_of
from tests.support import leaky_line

KEYS = ("all", "w0", "w1", "n7", "fresh", "absent")


@pytest.fixture
def large(store):
    return store.stage({f"memory/t{n:03}.md": f"all w{n % 3} n{n}\n" for n in range(300)})


def looked_up(sandbox):
    """The paths that had to be read. Whatever those are, the answers must be those of reading all."""
    topics, read = of_staged(workspace_of(sandbox.root)).stores[0].topics, []

    def keys(topic):
        read.append(topic.path)
        return per_note(lambda topic: sorted(set(topic.text.split())))(topic)

    postings = Postings(topics, "words", keys)
    topics[0].cache.save()
    contents = [set(topic.text.split()) for topic in topics]
    assert postings.sizes == [len(words) for words in contents]
    for key in KEYS:
        assert postings[key] == [position for position, words in enumerate(contents) if key in words]
    return read


def kept_file(sandbox):
    files = (sandbox.root / ".git/memtend/cache").iterdir()
    [file] = (file for file in files if b"_Table" in file.read_bytes())
    return file


def test_only_what_has_changed_is_read_again(large):
    assert len(looked_up(large)) > 300
    large.stage({"memory/a.md": "fresh all\n", "memory/t007.md": "w0\n", "memory/t100.md": None})
    assert looked_up(large) == ["memory/a.md", "memory/t007.md"]


def test_after_many_changes_the_table_is_made_anew(large):
    looked_up(large)
    large.stage({f"memory/new-{n}.md": "fresh\n" for n in range(40)})
    assert len(looked_up(large)) > 340
    assert looked_up(large) == []


def test_a_damaged_table_is_a_miss(large):
    looked_up(large)
    kept_file(large).write_bytes(kept_file(large).read_bytes()[:-4] + b"\1\0\0\0")
    assert len(looked_up(large)) > 300


def test_nothing_is_kept_of_a_note_with_a_credential(large):
    looked_up(large.stage({"memory/leak.md": f"fresh\n\n{leaky_line()}"}))
    assert b"fresh" not in kept_file(large).read_bytes()
    assert looked_up(large) == ["memory/leak.md"]
