import pytest
from stdnum import iban, luhn
from stdnum.es import dni

from tests.support import UPLOADS

PATH = "memory/uploads.md"
CARD = (start := "4539" + "148803436" + "72") + luhn.calc_check_digit(start)
ACCOUNT = "DE" + iban.calc_check_digits("DE00" + (number := "50010517" + "5407394831")) + number
MAIL = "w.brackenby@" + "postbox-mail.net"


def grouped(digits):
    return " ".join(digits[at : at + 4] for at in range(0, len(digits), 4))


@pytest.mark.parametrize(
    ("words", "value", "blocks"),
    [
        ("The complaint came from {}.", MAIL, False),
        ("Her mobile is {}.", "+44 7911 " + "284657", False),
        ("Phone: {}", "(415) 736-" + "2948", False),
        ("The customer lives at {}.", "27 Fennel " + "Hollow Road", False),
        ("His SSN is {}.", "536-22-" + "8745", False),
        ("She paid with {}.", grouped(CARD), True),
        ("The card is {}.", CARD, True),
        ("Refund to {} TODAY.", grouped(ACCOUNT), True),
        ("DNI {}", "48293751" + dni.calc_check_digit("48293751"), True),
    ],
)
def test_a_detail_is_found_and_no_output_repeats_it(store, words, value, blocks):
    fact = words.format(value)
    store.stage({PATH: f"{UPLOADS}- {fact} [until: 2026-01-01]\n- Currently, {fact}\n"})
    assert [finding["blocking"] for finding in store.findings("--staged", rule="personal-data")] == [blocks] * 2
    commands = (
        ["check", "--all"],
        ["check", "--json"],
        ["audit", "--format", "html"],
        ["queue"],
        ["refresh"],
        ["fix", "remove", f"{PATH}:8"],
    )
    said = "".join(store.memtend(*command).output for command in commands) + store.read(".memtend/refresh-queue.json")
    assert value[-8:] not in said
    assert value[:8] not in said


@pytest.mark.parametrize(
    "fact",
    [
        "Write to support@" + "postbox-mail.net or maren@example.com.",
        "Clone git@github.com:shop/till.git, then ssh maren@" + "build.shop.net.",
        "The icon is logo@2x.png, and the package is left-pad@1.3.0.",
        "Pay with 4242 4242 4242 4242 or " + "DE89 3704 0044 0532 0130 00.",
        f"The order id is {CARD}.",
        f"The card ends a typo: {grouped(CARD[:-1] + str((int(CARD[-1]) + 1) % 10))}.",
        "The hotline is +1 800 " + "426 7391.",
        "The office is at 27 Fennel " + "Hollow Road.",
        "The call on 2026-03-01 took 1700000000 ns at 10.20.30.40.",
    ],
)
def test_what_is_no_ones_own(store, fact):
    assert store.write({PATH: f"{UPLOADS}- {fact}\n"}).findings(rule="personal-data") == []


def test_an_author_of_the_repo_is_no_private_person(store):
    store.git("commit", "--allow-empty", "-m", "Start", f"--author=W <{MAIL}>")
    assert store.write({PATH: f"{UPLOADS}- Ask {MAIL}.\n"}).findings(rule="personal-data") == []


def test_write_refuses_a_card(store):
    result = store.memtend("write", "uploads", "--fact", f"She paid with {grouped(CARD)}.")
    assert result.code == 1
    assert grouped(CARD) not in result.output


@pytest.mark.parametrize(
    ("turns", "is_talk"),
    [
        ("**User:** can you fix it?\n\n**Assistant:** Done.\n\n", True),
        ("[10:02] Maren: is the till down?\n[10:03] Ilse: yes, I see it too\n", True),
        ("Maren: did you restart it?\nIlse: I did, twice.\n", True),
        ("- Problem: why do we retry?\n- Fix: we use a fresh token.\n", False),
        ("User: reports\nAgent: nightly\n", False),
    ],
)
def test_a_pasted_conversation(store, turns, is_talk):
    assert bool(store.write({PATH: f"{UPLOADS}\n{turns * 2}"}).findings(rule="transcript")) is is_talk


def test_a_card_is_found_below_any_number_of_phones(store):
    phones = "".join(f"+44 7911 {284_000 + number}, " for number in range(5_100))
    store.write({PATH: f"{UPLOADS}- {phones}\n- She paid with {grouped(CARD)}.\n"})
    assert [finding["blocking"] for finding in store.findings(rule="personal-data")] == [False, True]
