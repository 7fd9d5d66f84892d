"""What is a credential and what is not. Values are made at run time, so that this file holds none."""

import json
import string

import pytest
from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from hypothesis import given
from hypothesis import strategies as st

from tests.credential_values import VALUES, drawn, encoded, filled, hexadecimal, screen, values_in

FOUND = {
    "sentence": "The password is «PW».",
    "owner in between": "The password for the reporting replica is `«PW»`, ask before changing it.",
    "owner with a digit": "The password for db01 is «PW»",
    "changed to": "We changed the admin password to «PW» on Friday.",
    "is now": "Redis password is now «PW»",
    "no verb": "Connect as reports with password «PW» and stay read-only.",
    "hard-wrapped": "The password of the billing\n  dashboard is\n  «PW» for everyone.",
    "wrapped in a quote": "> The staging password is\n> «PW»",
    "bold label": "- **Password:** «PW»",
    "bold label and value": "- **DB password**: **«PW»**",
    "bracketed owner": "Password (staging): «PW»",
    "next line": "Admin password:\n\n```\n«PW»\n```",
    "nested item": "- Password:\n  - `«PW»`",
    "under a heading": "## Root password\n\n`«STRONG»`\n",
    "value first": "Use «PW» as the password.",
    "value as subject": "`«PW»` is the current root password.",
    "far from the label": "When the installer asks for a password, just give it «STRONG» and wait.",
    "log in with": "Log in as maria with «PW».",
    "sign in with both": "Sign in to the console with ops@shop.io and «STRONG».",
    "slash pair": "Test login: maria / «PW»",
    "colon pair": "Credentials are `maria:«PW»`",
    "two labels": "user/pass: maria/«PW»",
    "address pair": "- QA: qa@shop.io / «STRONG»",
    "admin pair": "Grafana is on port 3000 (admin / «STRONG»).",
    "short label": "user: maria, pass: «PW»",
    "quoted word": 'The guest password is "«WORD»".',
    "word in env": "SMTP_PASSWORD=«WORD»",
    "passphrase": 'The backup passphrase is "«PHRASE»".',
    "bare passphrase": "Passphrase: «PHRASE»",
    "pin": "The SIM PIN is «DIGITS».",
    "numeric password": "password: «DIGITS»",
    "table column": "| Host | User | Password |\n|---|---|---|\n| a | b | - |\n| db | maria | `«PW»` |",
    "table without edges": "Service | API key\n--- | ---\nmaps | «KEY»",
    "table row": "| Setting | Value |\n|---|---|\n| Admin password | «PW» |",
    "table pair": "| Site | Login |\n|---|---|\n| wiki | maria / «PW» |",
    "csv": "user,password,role\nmaria,«PW»,admin\n",
    "sql insert": "INSERT INTO users (name, password) VALUES ('maria', '«PW»');",
    "env": "export PGPASSWORD=«PW»",
    "env with a suffix": "DB_PASSWORD_PROD='«PW»'",
    "env default": "DB_PASSWORD=${DB_PASSWORD:-«STRONG»}",
    "yaml": "db:\n  password: «PW»\n  port: 5432",
    "kubernetes env": "- name: DB_PASSWORD\n  value: «PW»",
    "json": '{"user":"maria","password":"«PW»","port":1}',
    "xml": "<password>«PW»</password>",
    "code": 'const dbPassword = "«PW»";',
    "call": 'client.setApiKey("«KEY»")',
    "comment": "<!-- pw: «PW» -->",
    "ado string": "Server=db;User Id=sa;Password=«PW»;Encrypt=true",
    "url": "amqp://worker:«STRONG»@queue.shop.io:5672/",
    "url without a user": "redis://:«STRONG»@cache:6379",
    "go dsn": "app:«STRONG»@tcp(db:3306)/shop",
    "query": "https://api.shop.io/v1/items?api_key=«KEY»&page=2",
    "signed url": "https://shop.blob.core.windows.net/a?sv=2024&sig=«KEY»",
    "flag": "vault-sync --password «PW» --verbose",
    "curl": "curl -s -u maria:«PW» https://shop.io",
    "mysql": "mysql -h db -u root -p«PW» shop",
    "sshpass": "sshpass -p '«PW»' ssh pi@lab",
    "redis-cli": "redis-cli -h cache -a «PW» ping",
    "docker": "docker login -u ci -p «PW» registry.shop.io",
    "piped": "echo '«PW»' | sudo -S reboot",
    "netrc": "machine api.shop.io login maria password «PW»",
    "pgpass": "db.shop.io:5432:ledger:maria:«STRONG»",
    "sql user": "CREATE USER app IDENTIFIED BY '«PW»';",
    "sql role": "ALTER ROLE app WITH PASSWORD '«PW»';",
    "bearer": 'curl -H "Authorization: Bearer «KEY»"',
    "header": "X-Api-Key: «KEY»",
    "cookie": "Cookie: sessionid=«KEY»",
    "unknown vendor": "The Parcelhub key is «KEY».",
    "token for": "API token for the courier sandbox: `«KEY»`",
    "client secret": "client_secret: «KEY»",
    "uuid as a key": "HEROKU_API_KEY=«UUID»",
    "slack webhook": "https://hooks.slack.com/services/T024F/B07QX/«KEY»",
    "discord webhook": "https://discord.com/api/webhooks/81234567890123/«KEY»",
    "typed first": "Type «STRONG» when sudo asks for a password.",
    "unlocked": "The keystore is unlocked with «STRONG».",
    "shared secret": "The shared secret we agreed on is `«PW»`.",
    "colon after a clause": "I put the admin key here so we don't lose it: «KEY»",
    "next sentence": "We rotated the password. It is now «PW».",
    "xml attribute": '<add key="SmtpPassword" value="«PW»" />',
    "list of passwords": "## Passwords\n\n- wiki: see the vault\n- router: `«STRONG»`\n",
    "list of logins": "Test credentials:\n- Shop: maria / «PW»\n",
    "bare admin pair": "The panel takes `admin:«STRONG»`.",
    "licence": "Licence key: «GROUPS»",
    "has been": "The password on the lab box has been «PW» since May.",
    "keytool": "keytool -list -storepass «PW» -v",
    "vault": "vault login «RANDOM»",
    "continued command": "curl -s \\\n  -u maria:«PW» https://shop.io",
    "relative clause": "The password, which nobody likes, is «PW».",
    "two owners in brackets": "Password (staging, reports): «PW»",
    "not this but that": "The password is not the old one, it is «PW»",
    "new one": "We rotated the password, the new one is «PW»",
    "owner after to": "The password to db01 is «PW»",
    "owner after on": "The password on web01 is «PW»",
    "typed into a field": "Paste «PW» into the password box.",
    "chosen": "We chose «STRONG» for the root password.",
    "apposition": "We made a second token, «KEY», for the crawler.",
    "pre-shared key": "The tunnel's pre-shared key is «PW»",
    "address and comma": "Shop login: qa@shop.io, «PW»",
    "initials": "u: maria p: «PW»",
    "user named like a tool": "Credentials: postgres / «PW»",
    "later cell of a row": "| Name | Old | New |\n|---|---|---|\n| Admin password | - | «STRONG» |",
    "two labels in a header": "| Site | Password or token |\n|---|---|\n| wiki | «PW» |",
    "credential column": "| Site | Credential |\n|---|---|\n| wiki | «STRONG» |",
    "secret key": "secret_key = '«PW»'",
    "build token": "The build token is «KEY».",
    "any scheme": "Authorization: Parcel «KEY»",
    "any program": "shipit publish -u maria -p «PW»",
    "chpasswd": "echo 'maria:«PW»' | chpasswd",
    "here string": "sudo -S ls <<< '«PW»'",
    "7z": "7z a -p«PW» out.7z",
    "lftp": "lftp -u maria,«PW» files.shop.io",
    "redis auth": "Open redis-cli and send AUTH «PW»",
    "oracle": "jdbc:oracle:thin:maria/«STRONG»@db:1521:shop",
    "generated": "The password is «WILD» for now.",
    "generated in env": "DB_PASSWORD=«WILD»",
    "generated in a cell": "| User | Password |\n|---|---|\n| maria | «WILD» |",
    "generated in code marks": "Password: `«WILD»`",
    "spanish change": "Cambié la contraseña a «PW».",
    "finnish": "Salasana on «PW»",
    "korean particle": "비밀번호를 «PW»(으)로 바꿨습니다.",
    "owner that could name an id": "The API key for the project is «KEY».",
    "keychain": "security unlock-keychain -p «PW» ci.keychain",
    "back to": "The password went back to «PW».",
    "printf": "printf '%s' '«PW»' | docker login --password-stdin",
    "german": "Das Datenbankpasswort für Staging lautet «PW».",
    "french": "Le mot de passe de la base est «PW».",
    "spanish": "La contraseña del servidor es «PW».",
    "portuguese": "A senha do painel é «PW».",
    "italian": "La password del database è «PW».",
    "dutch": "Het wachtwoord voor de router is «PW».",
    "polish": "Hasło do bazy to «PW».",
    "turkish": "Veritabanı şifresi: «PW»",
    "russian": "Пароль от сервера: «PW»",
    "vietnamese": "Mật khẩu của máy chủ là «PW».",
    "chinese": "数据库密码是«PW»，请勿外传。",
    "chinese key": "接口密钥：«KEY»",
    "japanese": "管理画面のパスワードは«PW»です。",
    "korean": "서버 비밀번호는 «PW»입니다.",
    "arabic": "كلمة المرور هي «PW»",
    "hindi": "सर्वर का पासवर्ड «PW» है।",
}

PASSED = {
    "talk": "The password is never logged, and a password reset needs a second factor.",
    "adjective": "The password is auto-generated.",
    "one word": "Password: required",
    "kept elsewhere": "The password is in 1Password under `shop-db-2`.",
    "manager": "Password: 1Password",
    "variable": "The password is `DB_PASSWORD_2`.",
    "expansion": "password: ${DB_PASSWORD}",
    "shell variable": "mysql -u root -p$MYSQL_PW shop",
    "prompted": "mysql -u root -p shop2024",
    "template": "password: '{{ vault_db_password }}'",
    "angle placeholder": "API_KEY=<your-key-here>",
    "worded placeholder": "API_KEY=your_api_key_goes_here_123",
    "url placeholder": "postgres://user:password@localhost:5432/app",
    "stock default": "postgres://postgres:postgres@localhost/app",
    "change me": "SECRET_KEY=changeme123",
    "masked": "The password is ********.",
    "cut short": "The key is sk-ant-api03-Ab3…",
    "crossed out": "GITHUB_TOKEN=ghp_" + "x" * 36,
    "counted up": "token: abcdefghijklmnop1234567890",
    "documented": "AKIA" + "IOSFODNN7" + "EXAMPLE",
    "path": "Password: ~/.config/shop/db2.txt",
    "vault path": "The password is `secret/shop/db2`.",
    "file label": "password_file: creds2024",
    "expression": 'password = os.environ["DB_PASSWORD"]',
    "attribute": "password = settings.db2.password",
    "identifier": "password = hashedValue",
    "type": "password: Optional[str] = None",
    "algorithm": "Password hashing is PBKDF2-HMAC-SHA256.",
    "password hash": "password: $2b$12$" + drawn(53),
    "length": "The minimum password is 12-characters.",
    "compound": "The password reset template is `reset2fa`.",
    "commit": "The password bug was fixed in «SHA».",
    "commit after token": "Token refresh: commit «SHA»",
    "commit in brackets": "Rotated the API key (commit «SHA»).",
    "cache key": "The cache key is «KEY».",
    "public key": "PUBLIC_KEY=«KEY»",
    "key id": "key_id: «KEY»",
    "idempotency": "Idempotency-Key: «UUID»",
    "uuid": "The tenant key is «UUID».",
    "checksum": "sha256: «KEY»",
    "long name": "The key is `feature_flags_checkout_v2_enabled`.",
    "test name": "token: TestRefreshTokenRotatesAfter401Response",
    "token count": "max_tokens: 128000",
    "test pass": "All tests pass: 412/412",
    "review pass": "Second pass: round2",
    "version pin": "The pin is 2024.",
    "working folder": "PWD=/srv/app2",
    "login method": "Log in with OAuth2 or SAML2.",
    "login failure": "Login fails with HTTP403 on iOS17.",
    "image": "The login service runs as node:20-alpine",
    "host and port": "Login: localhost:8080",
    "ssh remote": "ssh://git@github.com:22/shop/app.git",
    "next item": "- Reset the password\n- Deploy build7731x",
    "table of places": "| Service | Password |\n|---|---|\n| db | in vault |\n| mq | `$MQ_PASS` |",
    "table of keys": "| Key | Value |\n|---|---|\n| retry2 | 5 |",
    "key header alone": "The file starts with `-----BEGIN " + "RSA PRIVATE KEY-----` and is never committed.",
    "prefix alone": "Tokens start with ghp_ or github_pat_, and keys with sk-ant-.",
    "prefix on words": "Use the sk-learn-pipeline-with-custom-transformers branch and hf_hub_download_with_retries.",
    "publishable": "STRIPE_KEY=pk_live_" + drawn(24),
    "placeholder before a host": "amqp://app:<password>@mq2.shop.io:5672 or amqp://app:${MQ_PASSWORD}@mq2.shop.io/a",
    "sample in a standard": "Authorization: Basic " + encoded("Aladdin:open sesame"),
    "sample web token": ".".join([encoded('{"alg":"HS256"}'), encoded('{"name":"John Doe"}'), drawn(43)]),
    "exclamation": "A db bypass means that it is public! Is there a password wall)?",
    "the verb": "The user must pass build77 to it.",
    "odd file name": "The token goes through `gfx/rdx_hybrid.py`.",
    "odd identifier": "accessToken: mapboxAccessToken",
    "link": "See [auth/login.ts:45](auth/login.ts#L45).",
    "search pattern": "grep -E '(password|otp|pin_code)=' .env",
    "optional attribute": "error={errors.password?.message}",
    "english like sql": "The cause was identified by review.",
    "commit after a compound": "Token renewal: «SHA»",
    "bare commit in brackets": "Rotated the API key («SHA»).",
    "gpg id": "Signing key: " + hexadecimal(40).upper(),
    "versioned name": "The password is UUIDv4.",
    "class name": "Use `LegacyHandshakeReplyFrameV12` for a shared secret.",
    "list of tools": "Call `authenticate`/`list_jobs`/`poll_queue_job` in turn.",
    "render pass": "chain.addPass(new BloomPass(scene3d, lens))",
    "tool after with": "Send the password with `LegacyHandshakeReplyFrameV12`.",
    "described": "The password is base32-encoded, or peppered+stretched.",
    "place after on": "The password is on web01.",
    "owner at the end": "Ask for the password to web01.",
    "handle": "Password owner: @maria77",
    "regular expression": r"Password rule: `^(?=.*[a-z])\S{12,}$`",
    "yaml tag": "password: !secret router",
    "store address": "password: ssm:/shop/db2",
    "step of a longer name": "arn:aws:secretsmanager:us-east-1:1:secret:shop-Xk3fQz",
    "setting about passwords": "PASSWORD_WORK=250000",
    "tutorial value": "password: MySecret123!",
    "document token": "The spreadsheet token is «RANDOM», in folder_token=«RANDOM».",
    "what a thing is of": "The hash of the API key is «KEY».",
    "id of the subject": "The request with the stale API key is «UUID».",
    "commit as the subject": "The commit that dropped the secret is «SHA».",
    "service named auth": "| auth | «SHA» |",
    "public further off": "The public signing key is «KEY».",
    "public in brackets": "Node key (public): «KEY»",
    "public in spanish": "Clave pública: «KEY»",
    "cache in russian": "Ключ кеша: «KEY»",
    "test verdict": "--- PASS: TestOpenQueue_DrainsAfter2Tries",
    "working folder in a command": "-v $(pwd)/out=/srv/Out2",
    "feature in a row": "| Password reset | «SHA» |",
    "column of dates": "| Site | Password rotated |\n|---|---|\n| wiki | May2031 |",
    "header cut short": "Authorization: Bearer «RANDOM»...",
    "port after a user": "psql -U maria -p 6543 shop",
    "passphrase described": "The passphrase is written behind another door.",
    "long participle": "The password is client-side-derived.",
    "key of a lookup": "The thumbnail key is «SHA».",
    "template filter": "{{ .db.password | b64dec }}",
    "row under a column of commits": "| Area | Commit |\n|---|---|\n| Token | «SHA» |",
    "first column of keys": "| Key | Hits |\n|---|---|\n| «KEY» | 4 |",
    "id of a trace": "The token was refused in trace «RANDOM».",
    "id of an object": "The API key is limited to proj_«RANDOM».",
    "asked for": "keyring get password maria77",
    "keys to press": "Change password: Ctrl+Shift+Esc",
    "variant of a standard": "PSK: WPA3-Personal",
    "placeholder in german": "PASSWORD=dein-neues-passwort",
    "instruction": "APP_SECRET=generate-thirty-two-bytes",
    "call": "pw = grp.getgrgid(1000)",
    "name of a cluster object": 'pullSecret: "harbor2031"',
    "product to log in with": "Log in with Dynamics365.",
    "gpg id with 0x": "The signing key is 0x" + hexadecimal(16).upper(),
    "label by chance in base64": "sha512-r7p/W" + drawn(30) + "+«RANDOM»==",
    "german talk": "Das Passwort ist abgelaufen.",
    "french talk": "Le mot de passe est stocké dans `coffre2`.",
    "chinese talk": "密码使用SHA256加密后保存。",
    "japanese talk": "パスワードは8文字以上です。",
}

TOKENS = {
    "Anthropic": "sk-ant-" + "api03-" + drawn(93),
    "OpenAI": "sk-proj-" + drawn(120),
    "OpenRouter": "sk-or-" + "v1-" + hexadecimal(64),
    "Groq": "gsk_" + drawn(52),
    "Hugging Face": "hf_" + drawn(34, string.ascii_letters),
    "GitHub": "github_pat_" + drawn(22) + "_" + drawn(59),
    "GitLab": "glpat-" + drawn(20),
    "Google": "AIza" + drawn(35),
    "AWS": "AKIA" + drawn(16, string.ascii_uppercase + "234567"),
    "Slack": "xoxb-" + drawn(12, string.digits) + "-" + drawn(13, string.digits) + "-" + drawn(24),
    "Stripe": "sk_live_" + drawn(99),
    "npm": "npm_" + drawn(36),
    "SendGrid": "SG." + drawn(22) + "." + drawn(43),
    "Telegram": drawn(10, "123456789") + ":AA" + drawn(33),
    "Discord": "M" + drawn(25) + "." + drawn(6) + "." + drawn(38),
    "Mailchimp": hexadecimal(32) + "-us14",
    "Twilio": "SK" + hexadecimal(32),
    "JSON Web": ".".join([encoded(json.dumps({"alg": "HS256"})), encoded(json.dumps({"sub": "7"})), drawn(43)]),
}


@pytest.mark.parametrize("template", FOUND.values(), ids=FOUND)
def test_the_whole_value_is_found_and_nothing_else(template):
    for text, value in filled(template):
        assert values_in(text) == [value], text


@pytest.mark.parametrize("template", PASSED.values(), ids=PASSED)
def test_a_look_alike_passes(template):
    for text, _ in filled(template):
        assert values_in(text) == [], text


@pytest.mark.parametrize(("vendor", "token"), TOKENS.items(), ids=TOKENS)
def test_a_vendor_token_needs_no_label(vendor, token):
    text = f"The nightly job runs on {token}."
    [(start, end, pattern)] = screen(text)
    assert text[start:end] == token
    assert vendor in pattern


@pytest.mark.parametrize("lead", ["_", "old-", "v2.", "\\n", "%20"])
@pytest.mark.parametrize("vendor", ["GitHub", "AWS"])
def test_a_token_is_found_with_something_glued_to_its_front(lead, vendor):
    assert values_in(f"Was {lead}{TOKENS[vendor]} before.") == [TOKENS[vendor]]


LOWER = string.ascii_lowercase + string.digits
PLUGIN_SAMPLES = {
    "ArtifactoryDetector": ["AKC" + drawn(70), "AP6" + drawn(24)],
    "AWSKeyDetector": [
        *(prefix + drawn(16).upper() for prefix in ("A3TX", "ABIA", "ACCA", "ASIA")),
        f'aws_pw = "{drawn(40)}"',
    ],
    "AzureStorageKeyDetector": [f"AccountKey={drawn(86)}=="],
    "BasicAuthDetector": [f"ftp://maria:{drawn(9)}@shop.io"],
    "CloudantDetector": [f"cloudant_pw = {drawn(24, string.ascii_lowercase)}", f"cl_key: {hexadecimal(64)}"],
    "DiscordBotTokenDetector": [TOKENS["Discord"]],
    "GitHubTokenDetector": [f"gh{kind}_{drawn(36)}" for kind in "pousr"],
    "GitLabTokenDetector": [
        *(f"gl{kind}-{drawn(25)}" for kind in ("pat", "dt", "ft", "soat", "rt", "cbt", "imt")),
        *("glptt-" + drawn(40), "glagent-" + drawn(50), "gloas-" + drawn(64), "GR134" + "8941" + drawn(20)),
    ],
    "IbmCloudIamDetector": [f"ibm_cloud_iam_key = {drawn(44)}", f"iam-pass {drawn(44)}"],
    "IbmCosHmacDetector": [f"cos_secret_access_key: {hexadecimal(48)}"],
    "JwtTokenDetector": [TOKENS["JSON Web"]],
    "MailchimpDetector": [drawn(32, LOWER) + "-us7"],
    "NpmDetector": [f"//npm.shop.io/:_authToken={VALUES['UUID'][0]}"],
    "OpenAIDetector": ["sk-" + drawn(20) + encoded("OpenAI") + drawn(21)],
    "PrivateKeyDetector": [
        *(f"-----BEGIN {kind}PRIVATE KEY-----\n{drawn(64)}" for kind in ("", "DSA ", "EC ", "OPENSSH ", "RSA ")),
        "-----BEGIN PGP " + f"PRIVATE KEY BLOCK-----\n\n{drawn(64)}",
        "---- BEGIN SSH2 " + f"ENCRYPTED PRIVATE KEY ----\nComment: laptop\n{drawn(64)}",
        "PuTTY-User-" + f"Key-File-2: ssh-rsa\nPrivate-Lines: 1\n{drawn(64)}",
    ],
    "PypiTokenDetector": ["pypi-" + "AgEIcHlwaS5vcmc" + drawn(80)],
    "SendGridDetector": [TOKENS["SendGrid"]],
    "SlackDetector": [f"xox{kind}-4815-1623-{hexadecimal(16)}" for kind in "abposr"],
    "SoftlayerDetector": [f"sl_key = {drawn(64, LOWER)}", f"https://api.softlayer.com/soap/v3/{drawn(64, LOWER)}"],
    "SquareOAuthDetector": ["sq0csp-" + drawn(43)],
    "StripeDetector": ["rk_live_" + drawn(24)],
    "TelegramBotTokenDetector": [TOKENS["Telegram"]],
    "TwilioKeyDetector": ["SK" + drawn(32, LOWER)],
}


PLUGINS = {plugin.__name__: plugin for plugin in get_mapping_from_secret_type_to_class().values()}
LEFT_OUT = {"Base64HighEntropyString", "HexHighEntropyString", "KeywordDetector", "IPPublicDetector"}


@pytest.mark.parametrize("name", sorted(PLUGINS.keys() - LEFT_OUT))
def test_what_a_pattern_plugin_of_detect_secrets_finds_is_found(name):
    for text in PLUGIN_SAMPLES[name]:
        assert any(pattern.search(text) for pattern in PLUGINS[name]().denylist), text
        assert values_in(text), text


@pytest.mark.parametrize("joint", ["\n", "\n  ", "\n> ", "\\n", " "], ids=repr)
def test_a_private_key_is_one_span_over_its_whole_body(joint):
    body = [drawn(64), drawn(63) + "/", "Qw=="]
    text = joint.join(["-----BEGIN " + "PRIVATE KEY-----", *body, "-----END PRIVATE KEY-----"])
    assert values_in(text) == [joint + joint.join(body)]


def test_a_value_is_also_located_where_it_is_repeated():
    value = drawn(12)
    assert values_in(f"Tried x{value} first.\n\nThe password is {value}.") == [value, value]


def test_a_quoted_value_may_start_with_punctuation():
    assert values_in(f"Password: `;{drawn(12)}#`") == [f";{drawn(12)}#"]


def test_a_long_value_is_located_to_its_end():
    assert values_in(f"API_TOKEN={drawn(5000)} ") == [drawn(5000)]


PIECES = [*"\n |:=`'\"/@-İ密", "password", "密码", "key", "login", "://", "|---|", " is ", drawn(12), *TOKENS.values()]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_spans_are_ordered_and_apart(text):
    done = 0
    for start, end, _ in screen(text):
        assert done <= start < end <= len(text)
        done = end


def test_an_embedded_picture_holds_no_token_but_hides_none_beside_it():
    key = "AK" + "IA" + drawn(16, string.ascii_uppercase + "234567")
    picture = f"![a](data:image/png;base64,{'iVBORw0K' * 30}/{key}/{'Ggo' * 30}"
    assert values_in(f"{picture})") == []
    assert values_in(f"{picture}) and {key}") == [key, key]
