"""Runs the examples that each signal of the credentials check carries."""

import re

import pytest

from memtend.checks.credentials.values import data, language_words
from tests.credential_values import drawn, filled, screen, values_in

LOOKALIKES, PREFIXED = data("lookalikes"), data("vendors")
SIGNALS = {
    **{f"form: {name}": {"finds": "password in a command", **form} for name, form in data("forms").items()},
    **{f"token: {name}": {**entry, "finds": name} for name, entry in data("tokens").items()},
    **{f"false label: {name}": entry for name, entry in data("false_labels").items()},
    **{f"list: {name}": entry for name, entry in data("keywords").items()},
    **{f"language: {name}": entry for name, entry in data("languages").items()},
    **{
        f"look-alike: {name}": {side: f"password: `{entry[side]}`" for side in ("catches", "passes")}
        for name, entry in LOOKALIKES.items()
    },
}
each_signal = pytest.mark.parametrize("signal", SIGNALS.values(), ids=SIGNALS)


@pytest.mark.parametrize(
    ("name", "required", "optional"),
    [
        ("forms", "why cues pattern", "finds kind tie unless"),
        ("false_labels", "why label pattern", ""),
        ("keywords", "why words", ""),
        (
            "languages",
            "passwords",
            " ".join([*data("languages")["English"].keys() - {"passwords", "catches", "passes"}, "untelling"]),
        ),
        ("lookalikes", "why pattern holds", ""),
        ("tokens", "why pattern", "detector"),
    ],
)
def test_each_entry_has_its_fields_and_no_misspelt_one(name, required, optional):
    for title, entry in data(name).items():
        assert set(entry) - set(optional.split()) == {"catches", "passes", *required.split()}, title


@each_signal
def test_it_catches_its_example(signal):
    for text, value in filled(signal["catches"]):
        [secret] = screen(text)
        assert value in text[secret.start : secret.end]
        assert secret.pattern == signal.get("finds", secret.pattern)


@each_signal
def test_it_passes_its_counter_example(signal):
    for text, _ in filled(signal["passes"]):
        assert values_in(text) == [], text


@pytest.mark.parametrize("entry", LOOKALIKES.values(), ids=LOOKALIKES)
def test_a_look_alike_matches_what_it_passes(entry):
    assert entry["holds"] in ("syntax", "form", "description", "worded")
    for text, _ in filled(entry["passes"]):
        assert re.match(entry["pattern"], text)


@pytest.mark.parametrize("name", PREFIXED)
def test_a_prefix_marks_random_text_of_its_length_alone(name):
    prefixes, least = PREFIXED[name]
    for prefix in prefixes.split():
        body = drawn(least)
        [secret] = screen(f"It runs on {prefix}{body}")
        assert secret.pattern == name
        assert name not in [secret.pattern for secret in screen(f"It runs on {prefix}{body[:-1]}")]
        assert values_in(f"It runs on {prefix}{'with-the-default-settings-' * 4}v2") == []


@pytest.mark.parametrize(
    ("label", "template"),
    [
        pytest.param(label, template, id=label)
        for part, template in (("passwords", "{}: «PW»"), ("keys", "{}: «KEY»"), ("logins", "{}: maria / «PW»"))
        for label in sorted(language_words(part))
    ],
)
def test_each_label_announces_a_value(label, template):
    for text, value in filled(template.format(label)):
        assert values_in(text) == [value], text
    assert values_in(f"{label}: in the team's vault") == []
