"""Times commits and recording in a repo with 5,000 verified facts: python benchmarks/evidence.py"""

import json
import tempfile
from pathlib import Path

from timing import HEAD, medians, race, row, run

MODULES, FUNCTIONS = 500, 10
FUNCTION = '''def fare_{name}(length, is_member):
    """Returns the fare for one night."""
    if is_member and length < {number}:
        return 0
    return length * {number}


'''


def write_repo(root: Path) -> list[str]:
    """Writes a topic for each module and a fact for each function, and returns a record for each fact."""
    (root / "memory").mkdir(parents=True)
    (root / "port").mkdir()
    records, index = [], []
    for module in range(MODULES):
        numbers = range(module * FUNCTIONS, (module + 1) * FUNCTIONS)
        code, topic = f"port/quay_{module}.py", f"memory/quay-{module}.md"
        (root / code).write_text("".join(FUNCTION.format(name=number, number=number + 2) for number in numbers))
        (root / topic).write_text("".join(f"- Members moor free at berth B{number}.\n" for number in numbers))
        index.append(f"- [Quay {module}](quay-{module}.md) — who pays at quay Q{module}\n")
        for at in range(FUNCTIONS):
            evidence = [f"{code}:{7 * at + 1}-{7 * at + 5}"]
            records.append(json.dumps({"path": topic, "line": at + 1, "evidence": evidence}) + "\n")
    (root / "memory/MEMORY.md").write_text("".join(index))
    (root / "app.py").write_text("RATE = 0\n")
    run(root, ["git", "init", "-q"])
    commit(root)
    return records


def commit(root: Path) -> None:
    run(root, ["git", "add", "-A"])
    run(root, ["git", "commit", "-qm", "Change"])


def main() -> None:
    print(HEAD)
    with tempfile.TemporaryDirectory() as scratch:
        root, batch = Path(scratch, "port"), Path(scratch, "records.jsonl")
        records, peer = write_repo(root), (root, ["detect-secrets-hook", "-n", "app.py"])
        for part in (records[500:], records[:500]):
            batch.write_text("".join(part))
            cost = run(root, ["memtend", "verify", "--record", str(batch)])
        row("Recording 500 facts beside 4,500", cost, "detect-secrets-hook", race(5, peer)[0], None)
        commit(root)
        edits = {"touches no evidence": "app.py", "changes the evidence of one fact": "port/quay_7.py"}
        for work, path in edits.items():
            rounds = []
            for number in range(1, 10):  # Each edit is new, so that no cached verdict serves it.
                run(root, ["git", "reset", "-q", "--hard"])
                (root / path).write_text((root / path).read_text().replace(" 0\n", f" {number}\n", 1))
                run(root, ["git", "add", "-A"])
                rounds.append(race(1, (root, ["memtend", "check", "--staged"]), peer))
            ours, theirs = medians(rounds)
            row(f"A code commit that {work}, 5,000 records", ours, "detect-secrets-hook", theirs, 1.5)


if __name__ == "__main__":
    main()
