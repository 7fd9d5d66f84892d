"""Finds values by their place in a URL, a command or a file format."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from memtend.checks.credentials.labels import KEY, PASSWORD, TOKEN, Kind, Tie
from memtend.checks.credentials.page import Page
from memtend.store.document import Secret


class Form(NamedTuple):
    name: str
    cues: str
    """Words or marks. The pattern is tried where one starts, and compiled only then."""
    pattern: str
    """What follows the cue. The group that matches last is the value."""
    kind: Kind = PASSWORD
    tie: Tie = Tie.DIRECT
    unless: tuple[str, ...] = ()
    """Words that, earlier on the line, give the form another meaning."""


_REACH = 600
_ARGUMENT = r"""(?:'([^'\n]+)'|"([^"\n]+)"|([^\s'"`]+(?:['"]\w[^\s'"`]*)*)(?<![.,;)]))"""
_SPACE = r"(?: |(?<=\\)\n){1,40}+"
_SAME_COMMAND = rf"[^\s`|]{{0,20}}+(?:{_SPACE}[^\s`|]{{1,200}}+){{0,14}}?{_SPACE}"
_COMMAND = "password in a command"
_NO_PASSWORD_AFTER_P = ("mysql", "mariadb", "journalctl", "systemd", "mvn")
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
    Form("session cookie", "sessionid session sid sess jsessionid phpsessid", rf"={_URL_PART}", TOKEN),
    Form("Slack webhook", "slack", r"\.com/(?:services|workflows|triggers)/(?:\w+/){2,3}([\w-]+)", KEY),
    Form("Discord webhook", "discord discordapp", r"\.com/api/(?:v\d+/)?webhooks/\d+/([\w-]+)", KEY),
    Form("Teams webhook", "incomingwebhook", r"/([\w/-]+)", KEY),
    Form("Zapier webhook", "zapier", r"\.com/hooks/catch/\d+/(\w+)"),
    Form("webhook", "hook hooks webhook webhooks", r"/(?:[\w-]{1,16}/){0,2}([\w-]{20,})", TOKEN),
    Form("SoftLayer key", "softlayer", r"\.com/soap/v[\d.]+/(\w+)", KEY),
    Form("Telegram bot token", "telegram", r"\.org/bot(\d+:[\w-]+)", KEY),
    # Authorization: AnyScheme X
    Form(
        "token in a header",
        "authorization",
        r"""['"]?: ?['"]?[A-Za-z-]{3,20} ([\w+/=.~-]+)(?<!\.)(?![\w…]|\.[.\w])""",
        TOKEN,
    ),
    # curl -u maria:X
    Form(
        _COMMAND,
        "curl http https",
        rf"(?= ){_SAME_COMMAND}(?:-[a-zA-Z]*[ua] ?|--user[ =]|--auth )['\"]?[^\s:]*:([^\s'\"`]+)",
    ),
    # mysql -pX. With a space it would prompt, and X would be the database.
    _option("mysql mysqldump mysqladmin mysqlimport mysqlsh mariadb rar unrar", "-p"),
    Form(_COMMAND, "z za", rf"(?:(?<=7z)|(?<=7za)){_SAME_COMMAND}-p{_ARGUMENT}"),
    _option("sshpass mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh login keychain", "-p ?"),
    # Whatever the program: tool -u maria -p X
    Form(
        _COMMAND,
        "u",
        rf"(?<=-.) [^\s:]+ (?:-\w [^\s-]\S* )?-[pP] {_ARGUMENT}",
        tie=Tie.IMPLIED,
        unless=_NO_PASSWORD_AFTER_P,
    ),
    Form(_COMMAND, "mc", rf" alias set \S+ \S+ \S+ {_ARGUMENT}"),
    _option("lftp", r"-u [^\s,]+,"),
    _option("keygen", "-[NP] "),
    _option("plink pscp", "-pw "),
    _option("xfreerdp", "/p:"),
    _option("smbclient rpcclient", r"-U ?[^\s%]+%"),
    Form(_COMMAND, "net", rf" (?:use (?:\S+ ){{1,2}}/user:|user )\S+ {_ARGUMENT}"),
    Form(_COMMAND, "redis valkey", rf"[^\n]{{0,100}}?\bAUTH (?:[a-z]+ (?=\S))?{_ARGUMENT}"),
    _option("redis valkey", "-a "),
    _option("sqlcmd bcp zip unzip mosquitto ipmitool", "-P ?"),
    _option("ldapsearch ldapadd ldapmodify ldapwhoami", "-w "),
    _option("openssl", "(?:-k |-pass(?:in|out)? pass:)"),
    _option("htpasswd", r"-\w*b\w* (?:\S+ )?\S+ (?=\S+(?:[`\n]|$))"),
    _option("rabbitmqctl", r"(?:add_user|change_password) \S+ "),
    Form(_COMMAND, "requirepass masterauth securestring", rf" (?:-String )?{_ARGUMENT}"),
    Form(_COMMAND, "sqlplus expdp impdp thin", r"[ :](?:-\w+ )*\w+/([^\s@`]+)"),
    Form("token in a command", "vault", rf" login {_ARGUMENT}", TOKEN),
    # echo X | sudo -S
    Form(
        _COMMAND,
        "echo printf",
        rf" (?:-n |.?%s(?:..)?.? )?{_ARGUMENT} ?\|[^\n|]{{0,120}}(?:sudo -S|-stdin|--with-token)",
    ),
    Form(_COMMAND, "echo printf", r""" ['"]?[\w.-]+:([^\s'"]+)['"]? ?\| ?(?:sudo )?chpasswd"""),
    Form(_COMMAND, "sudo", rf" -S [^\n<]{{0,120}}<<< ?{_ARGUMENT}"),
    Form(
        "password in SQL", "identified", rf"(?: (?:WITH \w+ )?BY | (?:with \w+ )?by (?=')){_ARGUMENT}", tie=Tie.LITERAL
    ),
    # u: maria p: X
    Form("login's password", "u", rf"[:=] ?\S+ (?:[/|] )?[pP][:=] ?{_ARGUMENT}", tie=Tie.IMPLIED),
    # auth=("maria", "X")
    Form(
        "password in code",
        "auth login httpbasicauth basicauth networkcredential",
        rf" ?=? ?\(['\"][^'\"\n]+['\"], ?(?=['\"]){_ARGUMENT}",
    ),
    # ${DB_PASSWORD:-X}, getenv("DB_PASSWORD", "X")
    Form(
        "default password",
        "password passwd pass pw secret token",
        rf"(?::-([^\s}}]+)\}}|['\"], ?(?=['\"]){_ARGUMENT} ?\))",
        tie=Tie.IMPLIED,
    ),
    # host:5432:database:user:X, or port 6432 or 5433
    Form("password in a .pgpass line", "43", r"(?<=:[56]43)\d:[\w*-]+:[\w*.-]+:([^\s`]+)"),
)
_BY_CUE: dict[str, list[Form]] = {}
for _form in FORMS:
    for _cue in _form.cues.split():
        _BY_CUE.setdefault(_cue, []).append(_form)
CUES = frozenset(filter(str.isalpha, _BY_CUE))
_MARKS = [cue for cue in _BY_CUE if cue not in CUES]


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def values_in(page: Page) -> Iterator[Secret]:
    text = page.text
    for cue in (*_MARKS, *sorted(page.cues & CUES)):
        for start in page.places_of_word(cue) if cue in CUES else page.places(cue):
            for form in _BY_CUE[cue]:
                page.count_glance(3 if _SAME_COMMAND in form.pattern else 0)
                match = _compiled(form.pattern).match(text, start + len(cue), start + _REACH)
                if match and (group := match.lastindex):
                    page.count_candidate()
                    is_other = any(word in page.line_before(start, 120) for word in form.unless)
                    if not is_other and form.kind.accepts(match[group], form.tie):
                        yield Secret(*match.span(group), form.name)
    for at in page.places("@"):
        yield from _without_a_scheme(page, at)


def _without_a_scheme(page: Page, at: int) -> Iterator[Secret]:
    """app:X@tcp(db:3306)/shop"""
    user, colon, value = page.line_before(at, 100).rpartition(" ")[2].rpartition(":")
    if colon and user[-1:].isalnum() and set("/\\").isdisjoint(value):
        page.count_candidate()
        is_dsn = page.text.startswith(("@tcp(", "@unix("), at)
        if PASSWORD.accepts(value, Tie.DIRECT if is_dsn else Tie.LOOSE):
            yield Secret(at - len(value), at, "password in a connection string")
