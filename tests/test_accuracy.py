"""The accuracy benchmark counts a store as it was at the listed commit."""

from benchmarks.accuracy import main
from tests.support import FONTS, leaky_line


def test_it_clones_and_counts_up_to_the_commit(store, tmp_path, capsys):
    listed = store.commit({"memory/fonts.md": FONTS + leaky_line()})
    store.commit({"memory/fonts.md": None})
    listing = tmp_path / "stores.tsv"
    listing.write_text(f"# A comment.\n{store.root.as_uri()}\t{listed}\tmemory\n")
    assert main([str(tmp_path / "clones"), "--stores", str(listing)]) == 0
    assert {line[8:]: int(line[:6]) for line in capsys.readouterr().out.splitlines()} == {
        "commits": 2,
        "commits blocked": 1,
        "commits blocked by `credential`": 1,
        "commits blocked by `orphan`": 1,
        "files": 4,
        "files with `credential`": 1,
        "files with `duplicate-topic`": 0,
    }
