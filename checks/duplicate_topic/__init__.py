"""Finds a topic that says again what another says, topics that answer to one name, and lines that disagree."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtend.checks.context import Context
from memtend.checks.duplicate_topic import names
from memtend.checks.duplicate_topic.conflicts import CONFLICTING_FACTS, conflicts, lines_of
from memtend.checks.duplicate_topic.overlap import Corpus, Overlap, compared_text, corpus_of, label_terms, terms_of
from memtend.checks.personal import without_details
from memtend.checks.rule import Finding, Rule, excerpt, fix_command
from memtend.notes.document import Document
from memtend.stores.store import Store
from memtend.text.paths import within
from memtend.text.sentences import one_line, sentences
from memtend.text.words import spellings, terms

_RETRIES = (
    "---\nname: retries\ndescription: Why uploads retry once\n---\n\n"
    "The CDN rejects one request right after each deploy, so `upload_assets` retries once with a fresh token.\n"
)
_AGAIN = (
    "---\nname: cdn-drops\ndescription: Uploads need a retry after a deploy\n---\n\n"
    "Right after a deploy the CDN rejects one request. `upload_assets` gets a fresh token and retries.\n"
)
_PURGES = (
    "---\nname: purges\ndescription: How long a CDN purge takes\n---\n\n"
    "A purge reaches every edge within ten minutes; purge by tag, since wildcards are rate limited.\n"
)

DUPLICATE_TOPIC = Rule(
    "duplicate-topic",
    "duplicate-topic",
    summary="A topic of which another already says half or more",
    why="The next correction reaches one of the two, and a reader may open the other.",
    action="Move it into the original with `memtend fix merge TOPIC ORIGINAL --apply`. If it is another subject, add "
    "`separate_from: [original]` to its frontmatter.",
    acceptance="One topic covers the subject, or one of the two names the other in `separate_from`.",
    bad={"retries.md": _RETRIES, "cdn-drops.md": _AGAIN},
    good={"retries.md": _RETRIES, "purges.md": _PURGES},
    blocks=True,
)
RULES = (DUPLICATE_TOPIC, names.CONTRADICTORY, CONFLICTING_FACTS)

# Likeness is the share of a topic's terms that another holds beyond chance, and a bonus where the two names and
# descriptions agree. Two authors choose the same word about two times in three, so 0.38 is about half of what is said.
_LABEL_BONUS = 0.3
_AMPLE_TERMS = 20
_LUCK_OF_A_TERM = 0.01
"""This is taken off for each shared term short of `_AMPLE_TERMS`: notes on the same code share a dozen by luck."""
_DOUBTFUL = 0.29
_SAME_GROUND = 0.38
_DOUBTFUL_LATER = 0.42
"""Topics that have stood side by side have grown together, and are dearer to merge."""
# These are shares without the bonus.
_SOME_TEXT = 0.22
_BEYOND_DOUBT = 0.45
"""It blocks in every mode, and nothing less blocks a whole-store run: what a commit let in must not fail CI."""
_SAME_TEXT = 0.6
_COPY = 0.9
"""At this share, between topics of like length, chance is no excuse: it only means that there are more copies."""
_SAME_SUBJECT = 0.2
"""An original holds at least this share of a topic's name and description."""
_MIN_SHARED_TERMS = 5
_ONE_SENTENCE = 12
"""So few shared terms may be a stock sentence. The original must then hold more of the name and description."""
_SAME_SUBJECT_IN_ONE_SENTENCE = 0.3
_IN_ONE_PLACE = 0.7
"""To block, one paragraph of the original, or its name and description, must then hold this share of them."""
_QUOTE_WIDTH = 140
_MOST_SENTENCES = 200
"""To find a quotation, so many sentences of each topic are compared with those of the other."""


class LookAlike(NamedTuple):
    position: int
    overlap: Overlap
    strength: float
    """This is the share beyond chance and noise."""
    likeness: float
    blocks: bool = False


def check_store(store: Store, context: Context) -> Iterator[Finding]:
    added = context.change.added if context.change else frozenset()
    subjects = [topic for topic in context.in_focus(store.topics) if not context.change or topic.path in added]
    if not subjects or len(store.topics) < 2 or store.layout.is_instructions:
        return
    yield from names.contradictions(store, subjects, added)
    corpus, judged = corpus_of(store), set(subjects)
    for position, topic in enumerate(store.topics):
        if topic in judged and (matches := list(_matches(store, context, corpus, position))):
            yield _finding(store, corpus, topic, max(matches, key=lambda match: (match.blocks, match.likeness)))


def finish(findings: Sequence[Finding], store: Store, context: Context) -> Iterator[Finding]:
    """Adds the lines that disagree, since it takes git to say which is the newer."""
    yield from findings
    yield from conflicts(store, context)


def summarise(note: Document, store: Store, context: Context) -> None:
    """Works out what `check_store` and `finish` need of a note, so that it is cached."""
    if store.roles[note.path] == "topic":
        terms_of(note, store.layout.boilerplate)
        names.names_of(note, store.layout.unique_names)
        names.contradicts_field(note)
        lines_of(note)


def _matches(store: Store, context: Context, corpus: Corpus, position: int) -> Iterator[LookAlike]:
    topic, change = store.topics[position], context.change
    for alike in _look_alikes(store.topics, corpus, position):
        if alike.strength < _BEYOND_DOUBT and alike.likeness < (_DOUBTFUL if change else _DOUBTFUL_LATER):
            continue
        other = store.topics[alike.position]
        is_as_old = not change or other.path in change.added
        if is_as_old and (names.ignore_comments(other, DUPLICATE_TOPIC) or _says_more(store, corpus, position, alike)):
            continue
        if names.declared_separate(store, topic, other) or names.in_one_series(topic, other):
            continue
        if alike.strength >= _SAME_TEXT or not names.linked(store, topic, other):
            # An author who writes to both in one change has seen both.
            is_unseen = bool(change) and other.path not in (context.focus or ())
            blocks = alike.strength >= _BEYOND_DOUBT or (is_unseen and alike.likeness >= _SAME_GROUND)
            yield alike._replace(blocks=blocks and not _is_scattered(store, corpus, alike))


def _is_scattered(store: Store, corpus: Corpus, alike: LookAlike) -> bool:
    """A long topic holds the few words of one sentence by chance, each in another place, and never says it."""
    original, overlap = store.topics[alike.position], alike.overlap
    is_long = corpus.sizes[alike.position] > 3 * len(overlap.shared)
    if not is_long or len(overlap.shared) >= _ONE_SENTENCE:
        return False
    paragraphs = compared_text(original, store.layout.boilerplate).split("\n\n")
    passages = label_terms(original), *map(terms, paragraphs)
    most = max(corpus.weight(overlap.shared.intersection(passage)) for passage in passages)
    return most < _IN_ONE_PLACE * corpus.weight(overlap.shared)


def _look_alikes(topics: Sequence[Document], corpus: Corpus, position: int) -> Iterator[LookAlike]:
    for candidate in corpus.candidates(position):
        is_one_of_many = corpus.are_among_copies(position, candidate)
        overlap = corpus.overlap(position, candidate, at_least=0 if is_one_of_many else _SOME_TEXT + corpus.noise)
        if not overlap or len(overlap.shared) < _MIN_SHARED_TERMS:
            continue
        if is_one_of_many and topics[position].outline.description == topics[candidate].outline.description:
            yield LookAlike(candidate, overlap, 1.0, 1.0)
            continue
        is_copy = overlap.share >= _COPY and corpus.sizes[candidate] * _COPY <= corpus.sizes[position]
        strength = 1.0 if is_copy else overlap.excess - corpus.noise
        if strength >= _SOME_TEXT and _has_its_subject(corpus, topics[position], overlap, strength):
            likeness = strength + _LABEL_BONUS * _label_agreement(topics[position], topics[candidate], strength)
            luck = _LUCK_OF_A_TERM * max(_AMPLE_TERMS - len(overlap.shared), 0)
            yield LookAlike(candidate, overlap, strength, likeness - luck)


def _has_its_subject(corpus: Corpus, topic: Document, overlap: Overlap, strength: float) -> bool:
    """Two notes may share their phrasing and their examples, and still be about two things."""
    if len(overlap.shared) < _ONE_SENTENCE:
        least = _SAME_SUBJECT_IN_ONE_SENTENCE
    else:
        least = 0 if strength >= _SAME_TEXT else _SAME_SUBJECT
    label = label_terms(topic)
    return corpus.weight(label & overlap.shared) >= least * corpus.weight(label)


def _label_agreement(topic: Document, other: Document, otherwise: float) -> float:
    """Compares the descriptions, if both have one. Other facts about the same code are summed up in other words."""
    label = label_terms(topic) if topic.outline.description and other.outline.description else set()
    return len(label & label_terms(other)) / len(label) if label else otherwise


def _says_more(store: Store, corpus: Corpus, position: int, alike: LookAlike) -> bool:
    """Of two topics of one age, the one that says more is kept. Of two alike, `deploy` is, and not `deploy-copy`."""
    back = corpus.overlap(alike.position, position)
    mine, theirs = store.topics[position].path, store.topics[alike.position].path
    return back is not None and (alike.overlap.excess, len(mine), mine) < (back.excess, len(theirs), theirs)


def _finding(store: Store, corpus: Corpus, topic: Document, match: LookAlike) -> Finding:
    original = store.topics[match.position]
    shared = _evidence(corpus, store.layout.boilerplate, topic, original, match.overlap)
    verdict = "already covers" if match.blocks else "may already cover"
    message = f"{original.path} {verdict} this: {shared}"
    hint = f"Move it there with {fix_command('merge', topic.path, original.path)}. If it is another subject, add "
    if topic.header.present and store.layout.allows_extra_keys:
        name = within(original.path, store.topic_folder).removesuffix(".md")
        is_plain = topic.header.syntax == "YAML" and re.fullmatch(r"[\w./-]+", name)
        line = topic.header.spelled("separate_from", f"[{name if is_plain else json.dumps(name, ensure_ascii=False)}]")
        hint += f"`{line}` to its frontmatter."
    else:
        hint += "the line `<!-- memtend: ignore duplicate-topic -->` to it."
    return DUPLICATE_TOPIC.finding(topic.path, 1, message, hint, related=(original.path,), blocking=match.blocks)


def _evidence(corpus: Corpus, notices: tuple[str, ...], topic: Document, original: Document, overlap: Overlap) -> str:
    """Quotes the original's sentence that is closest to one of the topic's, and the rarest words that the two share."""
    own, theirs = (f"{compared_text(each, notices)}\n\n{each.outline.description}" for each in (topic, original))
    written = spellings(without_details(own))
    shown = sorted(overlap.shared & written.keys(), key=lambda t: (len(t) <= 3, -corpus.rarity(t), -len(t), t))
    listed = ", ".join(excerpt(written[term], 40) for term in shown[:5])
    mine, candidates = _shared_by_sentence(own, overlap).values(), _shared_by_sentence(theirs, overlap)
    quote = max(candidates, key=lambda each: max(corpus.weight(candidates[each] & shared) for shared in mine))
    return f"it says “{excerpt(quote.lstrip('-*+#> '), _QUOTE_WIDTH)}”, and both speak of {listed}"


def _shared_by_sentence(text: str, overlap: Overlap) -> dict[str, frozenset[str]]:
    """Returns the sentences with most of the shared terms in the part that would be quoted, and those terms."""
    plain = (one_line(sentence.replace("**", "")) for sentence in sentences(text))
    pairs = [(sentence, overlap.shared.intersection(terms(sentence[:_QUOTE_WIDTH]))) for sentence in plain]
    return dict(sorted(pairs, key=lambda pair: -len(pair[1]))[:_MOST_SENTENCES])
