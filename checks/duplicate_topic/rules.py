"""The rules about one subject in two topics."""

from __future__ import annotations

from memtend.checks.rule import Rule

_RETRIES = (
    "---\nname: retries\ndescription: Why uploads retry once\n---\n\n"
    "The CDN rejects one request right after each deploy, so `upload_assets` retries once with a fresh token.\n"
)
_AGAIN = (
    "---\nname: cdn-drops\ndescription: Uploads need a retry after a deploy\n---\n\n"
    "Right after a deploy the CDN rejects one request. `upload_assets` gets a fresh token and retries.\n"
)
_PURGES = (
    "---\nname: {name}\ndescription: How long a CDN purge takes\n---\n\n"
    "A purge reaches every edge within ten minutes; purge by tag, since wildcards are rate limited.\n"
)
_NAMED_PURGES = _PURGES.format(name="purges")

DUPLICATE_TOPIC = Rule(
    "duplicate-topic",
    "duplicate-topic",
    summary="A topic of which another already says half or more",
    why="The next correction reaches one of the two, and a reader may open the other.",
    action="Move it into the original with `memtend fix merge TOPIC ORIGINAL --apply`. If it is another subject, add "
    "`separate_from: [original]` to its frontmatter.",
    acceptance="One topic covers the subject, or one of the two names the other in `separate_from`.",
    bad={"retries.md": _RETRIES, "cdn-drops.md": _AGAIN},
    good={"retries.md": _RETRIES, "purges.md": _NAMED_PURGES},
    blocks=True,
)
CONTRADICTORY = Rule(
    "contradictory",
    "duplicate-topic",
    summary="Two topics with one id, name or alias, or one that says it `contradicts` another",
    why="A link or lookup by that name leads to either topic, so what an agent believes is left to chance.",
    action="Merge the two with `memtend fix merge TOPIC OTHER --apply`, or give each a name of its own. "
    "Resolve a declared contradiction.",
    acceptance="Each id, name and alias belongs to one topic, and none declares a contradiction.",
    bad={"retries.md": _RETRIES, "purges.md": _PURGES.format(name="retries")},
    good={"retries.md": _RETRIES, "purges.md": _NAMED_PURGES},
    blocks=True,
)
CONFLICTING_FACTS = Rule(
    "conflicting-facts",
    "duplicate-topic",
    summary="Two lines that give one named setting, version, total or piece of work different values or states",
    why="One of them is false, and an agent believes whichever it happens to read.",
    action="Find out which is true, then correct or remove the other. If both are, say where each holds.",
    acceptance="The lines agree, or each says where it holds.",
    bad={
        "retries.md": f"{_RETRIES}\n`CDN_TIMEOUT` is 30s.\n",
        "purges.md": f"{_NAMED_PURGES}\n`CDN_TIMEOUT` is 90s.\n",
    },
    good={
        "retries.md": f"{_RETRIES}\n`CDN_TIMEOUT` is 30s.\n",
        "purges.md": f"{_NAMED_PURGES}\n`CDN_TIMEOUT` is 90s during a purge.\n",
    },
    announced=True,
)
