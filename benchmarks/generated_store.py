"""Writes a healthy store of any size in a new git repo: python benchmarks/generated_store.py FOLDER TOPICS"""

from __future__ import annotations

import itertools
import random
import subprocess
import sys
from pathlib import Path

PER_FOLDER = 100
FLAT_UP_TO = 150
_SYLLABLES = "bar cen dol fim gru hal jun kor lem mip nav ost pel quar rin sol tev urb vim wex".split()
_SENTENCES = (
    "The {own} hands each {any} to the {any} before the {own} is closed.",
    "Keep the {own} apart from the {any}, because a shared {any} loses writes under load.",
    "When the {own} stalls, look at the {any} first and the {any} second.",
    "A {own} without its {any} is refused by `{path}`.",
    "Prefer one {own} for each {any}; two of them fight over the {any}.",
    "The {any} must outlive the {own}, or the {own} reads freed state.",
    "Run the {own} against a scratch {any} when the {any} changes shape.",
    "Commit {commit} shows why the {own} waits for the {any}.",
)


def write_store(root: Path, topics: int, seed: int = 0) -> None:
    """Topics have a median of 2 KB, frontmatter, wikilinks and cited paths. Large stores get sub-indexes."""
    chance = random.Random(seed)
    words = ["".join(parts) for parts in itertools.product(_SYLLABLES, repeat=3)]
    chance.shuffle(words)
    zipf = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    sources = [f"src/{word}.py" for word in words[:60]]
    files = dict.fromkeys(sources, "pass\n") | {"memory/MEMORY.md": "# Memory\n\n"}

    def sentence(own: list[str]) -> str:
        text = chance.choices(_SENTENCES, (10,) * 7 + (1,))[0]
        while "{any}" in text or "{own}" in text:
            text = text.replace("{any}", chance.choices(words, cum_weights=zipf)[0], 1)
            text = text.replace("{own}", chance.choice(own), 1)
        return text.format(path=chance.choice(sources), commit=f"{chance.getrandbits(48):012x}")

    previous = ""
    for number in range(topics):
        own = chance.sample(words[200:], 6)
        name, description = "-".join(own[:3]), "How the {} feeds the {}, and why the {} needs the {}".format(*own[2:])
        folder = "memory" if topics <= FLAT_UP_TO else f"memory/part{number // PER_FOLDER}"
        if f"{folder}/MEMORY.md" not in files:
            files[f"{folder}/MEMORY.md"] = "# Memory\n\n"
            files["memory/MEMORY.md"] += f"- [{own[0]}]({folder[7:]}/MEMORY.md) — topics from the {own[1]} on\n"
        text, size = (
            f"---\nname: {name}\ndescription: {description}\ntype: project\n---\n",
            chance.lognormvariate(7.55, 0.6),
        )
        while len(text) < size:
            lines = [sentence(own) for _ in range(chance.randint(2, 4))]
            text += "\n" + (
                "".join(f"- {line}\n" for line in lines) if chance.random() < 0.4 else " ".join(lines) + "\n"
            )
        files[f"{folder}/{name}.md"] = text + (f"\nSee [[{previous}]].\n" if previous and chance.random() < 0.4 else "")
        files[f"{folder}/MEMORY.md"] += f"- [{own[0]} {own[1]}]({name}.md) — {description}\n"
        previous = name
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"]
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Add memory"], ["repack", "-adq"]):
        subprocess.run(["git", *identity, *command], cwd=root, check=True)


if __name__ == "__main__":
    write_store(Path(sys.argv[1]), int(sys.argv[2]))
