"""Says in one line what many index entries are about."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from memtend.notes.document import MASK
from memtend.stores.entries import Entry
from memtend.text.paths import stem_of
from memtend.text.words import spellings, words


def title_of(entry: Entry) -> str:
    """Its link's own words. Where those are only a number or an id, what the line says after them."""
    label = re.match(r"\[([^\[\]]+)\]\(", entry.index.text[entry.link.start : entry.link.end])
    title = re.sub(r"[-_]+", " ", stem_of(label[1] if label and label[1].endswith(".md") else entry.path or ""))
    title = label[1] if label and not label[1].endswith(".md") else title
    is_an_id = re.search(r"\d", title) and len(re.findall(r"[^\W\d]{3,}", title)) < 2
    return entry.description if is_an_id and entry.description else title


def subjects(titles: Sequence[str], length: int) -> str:
    """All the titles if they fit. Else words: first those that most of the titles not yet named have."""
    titles = [" ".join(title.replace(MASK, "").split()) for title in titles]
    if len(whole := ", ".join(titles)) <= length:
        return whole
    spelled = spellings(" ".join(titles))
    unnamed = everything = [[word for word in dict.fromkeys(words(title)) if word.isalpha()] for title in titles]
    # A word that every title has tells none apart, so it comes last.
    common = set(everything[0]).intersection(*everything)
    chosen: list[str] = []
    while len(", ".join(spelled[word] for word in chosen)) <= length:
        counts = Counter(word for title in unnamed for word in title if word not in chosen and word not in common)
        if counts:
            chosen.append(counts.most_common(1)[0][0])
            unnamed = [title for title in unnamed if chosen[-1] not in title]
        elif unnamed is not everything:
            unnamed = everything
        elif common:
            common = set()
        else:
            return ", ".join(spelled[word] for word in chosen)
    return ", ".join(spelled[word] for word in chosen[:-1])
