"""Finds values by their place in a URL, a command or a file format."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from memtend.checks.credentials.labels import KEY, PASSWORD, TOKEN, Kind, Tie
from memtend.checks.credentials.page import Page, places
from memtend.store.document import Secret


class Form(NamedTuple):
    name: str
    cues: str
    """Words or marks. The pattern is tried where one starts, and compiled only then."""
    pattern: str
    """What follows the cue. The group that matches last is the value."""
    kind: Kind = PASSWORD
    tie: Tie = Tie.DIRECT


_REACH = 600
_ARGUMENT = r"""(?:'([^'\n]+)'|"([^"\n]+)"|([^\s'"`]+)(?<![.,;)]))"""
_SPACE = r"(?: |(?<=\\)\n){1,40}+"
_SAME_COMMAND = rf"[^\s`|]{{0,20}}+(?:{_SPACE}[^\s`|]{{1,200}}+){{0,14}}?{_SPACE}"
_COMMAND = "password in a command"
_URL_PART = r"([\w%+/=~.-]+)(?<!\.)"


def _option(programs: str, option: str) -> Form:
    return Form(_COMMAND, programs, rf"{_SAME_COMMAND}{option}{_ARGUMENT}")


FORMS = (
    # amqp://worker:X@queue
    Form(
        "password in a URL",
        "://",
        r"[^\s:/`\"']{0,100}:(?!\d+/)(?=[^\s@]{0,120}+@)([^\s`\"]{1,200}?)@(?=[\w\[$<{][^\s@/]*+(?!@))",
        tie=Tie.LITERAL,
    ),
    # https://X@git.shop.io
    Form("token in a URL", "://", r"([\w-]{20,200}):?(?:x-oauth-basic)?@(?![\w.-]*sentry)", TOKEN),
    # ?sig=X
    Form("signature in a URL", "sig signature", rf"={_URL_PART}", TOKEN),
    Form("session cookie", "sessionid session sid jsessionid phpsessid", rf"={_URL_PART}", TOKEN),
    Form("Slack webhook", "slack", r"\.com/(?:services|workflows|triggers)/(?:\w+/){2,3}([\w-]+)", KEY),
    Form("Discord webhook", "discord discordapp", r"\.com/api/(?:v\d+/)?webhooks/\d+/([\w-]+)", KEY),
    Form("Teams webhook", "incomingwebhook", r"/([\w/-]+)", KEY),
    Form("Zapier webhook", "zapier", r"\.com/hooks/catch/\d+/(\w+)"),
    Form("webhook", "hook hooks webhook webhooks", r"/(?:[\w-]{1,16}/){0,2}([\w-]{20,})", TOKEN),
    Form("Telegram bot token", "telegram", r"\.org/bot(\d+:[\w-]+)", KEY),
    # curl -u maria:X
    Form(
        _COMMAND,
        "curl http https",
        rf"(?= ){_SAME_COMMAND}(?:-[a-zA-Z]*[ua] ?|--user[ =]|--auth )['\"]?[^\s:]*:([^\s'\"`]+)",
    ),
    # mysql -pX. With a space it would prompt, and X would be the database.
    _option("mysql mysqldump mysqladmin mariadb unrar", "-p"),
    _option("sshpass mongo mongosh mongodump mongorestore cqlsh login", "-p ?"),
    _option("redis valkey", "-a "),
    _option("sqlcmd bcp zip unzip mosquitto ipmitool", "-P ?"),
    _option("ldapsearch ldapadd ldapmodify ldapwhoami", "-w "),
    _option("openssl", "(?:-k |-pass(?:in|out)? pass:)"),
    _option("smbclient rpcclient", r"-U [^\s%]+%"),
    _option("htpasswd", r"-\w*b\w* (?:\S+ )?\S+ (?=\S+(?:[`\n]|$))"),
    _option("rabbitmqctl", r"(?:add_user|change_password) \S+ "),
    Form(_COMMAND, "requirepass masterauth securestring", rf" (?:-String )?{_ARGUMENT}"),
    Form(_COMMAND, "sqlplus", r" (?:-\w+ )*\w+/([^\s@`]+)"),
    Form("token in a command", "vault", rf" login {_ARGUMENT}", TOKEN),
    # echo X | sudo -S
    Form(_COMMAND, "echo printf", rf" (?:-n )?{_ARGUMENT} ?\|[^\n|]{{0,120}}(?:sudo -S|-stdin|chpasswd|--with-token)"),
    Form(
        "password in SQL", "identified", rf"(?: (?:WITH \w+ )?BY | (?:with \w+ )?by (?=')){_ARGUMENT}", tie=Tie.LITERAL
    ),
    # auth=("maria", "X")
    Form(
        "password in code",
        "auth login httpbasicauth basicauth networkcredential",
        rf" ?=? ?\(['\"][^'\"\n]+['\"], ?(?=['\"]){_ARGUMENT}",
    ),
    # ${DB_PASSWORD:-X}, getenv("DB_PASSWORD", "X")
    Form(
        "default password",
        "password pass secret token",
        rf"(?::-([^\s}}]+)\}}|['\"], ?(?=['\"]){_ARGUMENT} ?\))",
        tie=Tie.LOOSE,
    ),
    # host:5432:database:user:X
    Form("password in a .pgpass line", ":5432: :6432: :5433:", r"[\w*-]+:[\w*.-]+:([^\s`]+)"),
)
_BY_CUE = {cue: [form for form in FORMS if cue in form.cues.split()] for form in FORMS for cue in form.cues.split()}
_MARKS = [cue for cue in _BY_CUE if not cue.isalpha()]


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def values_in(page: Page) -> Iterator[Secret]:
    text = page.text
    for cue in (*_MARKS, *sorted(page.words.intersection(_BY_CUE))):
        for start in page.places_of_word(cue) if cue.isalpha() else places(text, cue):
            for form in _BY_CUE[cue]:
                match = _compiled(form.pattern).match(text, start + len(cue), start + _REACH)
                if match and (group := match.lastindex) and form.kind.accepts(match[group], form.tie):
                    yield Secret(*match.span(group), form.name)
    yield from _without_a_scheme(page)


def _without_a_scheme(page: Page) -> Iterator[Secret]:
    """app:X@tcp(db:3306)/shop"""
    for at in places(page.text, "@"):
        user, colon, value = page.line_before(at, 100).rpartition(" ")[2].rpartition(":")
        if colon and user[-1:].isalnum() and set("/\\").isdisjoint(value) and PASSWORD.accepts(value, Tie.LOOSE):
            yield Secret(at - len(value), at, "password in a connection string")
