"""The English of software, which names things in notes of any language. Data only."""


def words(listed: str) -> frozenset[str]:
    """An underscore stands for a space within a phrase."""
    return frozenset(word.replace("_", " ") for word in listed.split())


# Before "key" or "token", these say that it opens something: API key, access token.
TELLING = words("""
    access account admin api app application auth authorization bearer bot ci client consumer decryption deploy
    developer encryption hmac ingest integration jwt licence license live master oauth personal private prod
    production recovery refresh registry root sas secret security server service session shared signing staging
    storage subscription unseal upload vault webhook write
""")

# Before "key" or "token", these say that it opens nothing: cache key, page token, document token.
UNTELLING = words("""
    anon base board cache cancel cancellation color colour continuation csrf cursor design doc docs document docx
    fencing file folder idempotence idempotency image lease lexer lock next node obj object page pagination parent pub
    public publishable resume sheet spreadsheet state sync theme verify whiteboard wiki xsrf
""")
# The same for "key" alone: a build token opens something, and a build key names it.
UNTELLING_OF_KEYS = words("""
    action artifact asset blob bucket build cached composite config content correlation dataset dedup dedupe
    deduplication don entity entry event experiment feature first flag foreign gpg group hash hoc host hot index issue
    item jira job lookup map memo message metric mon partition peer pgp primary project query range record redis render
    restore review routing row s3 second shard site socket sort table task third trace translation turn unique
    verification websocket
""")
DETERMINERS = words("a correct current her his its my new old our real same that the their this use using with")
# Before "secret", these make it an object in a cluster, which has a name.
CLUSTER_WORDS = words("docker existing k8s kubernetes pull tls")
# Anywhere shortly before a bare "key", these say what it is the key of.
KEYED_THINGS = words("cache cached caches caching dedup dedupe fingerprint gpg idempotency lock memcached pgp")

# Before "key", "code" or "pin", these make it something that a person types: Wi-Fi key, door code.
TYPED_KEYS = words("fi wep wifi wlan wpa preshared")
TYPED_CODES = words("access alarm backup card device door entry gate lockbox phone recovery safe security sim unlock")

# Near a bare "pass", these show that it is short for password.
ACCOUNT_WORDS = words("""
    account admin become database db email ftp host ldap login mail mysql postgres proxy redis root server smtp ssh sudo
    user username vpn wifi
""")

# Before "pass", these make it the verb, a round of work, or part of another word.
BEFORE_THE_VERB = words("""
    all also always build but by can cannot checks com don final first just may must never not now or over render
    review second should still sur t tests that then they third to under we will would you
""")

# After a label, these make it the subject of talk: password policy, TOKEN_URL.
ABOUT = words("""
    accessor address age algorithm alias arn attempts audience auth authentication backend box bucket budget bug button
    cache change changes check checksum class column command commit complexity component contract cost count days
    digest dir doc docs encoder encoding endpoint entry env error event expiration expires expiry feature field fields
    file files fingerprint fix flow form format handler handling hash hashed hasher hashes hashing header hint id
    identifier ids input issue issuer item iterations job jti kid label leak len length library lifetime limit link
    list location logic manager max method migration min mint mode model module name names owner page param parameter
    path pattern policy pr prefix project prompt provider recovery ref reference regex regexp region regression request
    required requirements reset rotation rounds route rule rules salt scheme scope screen service sha size source stdin
    storage store strength support table template test tests thumbprint ticket timeout ttl type uri url usage
    validation validator var variable version video widget
""")

# Before a label, these say that no value is being given: forgot password, `keyring get password`.
WITHHOLDING = words("forgot forgotten get grep invalid no show")

# What follows one of these names something; it does not open it: commit 3f2a9c1.
NAMING = words("""
    accessor branch called checksum commit commits digest doc entry etag fingerprint hash id item jti kid md5 mint
    named org pr project request rev revision run sha sha1 sha256 sheet tag tenant ticket trace uuid version
""")

# Before a label, these say that the hex after it is their id: the last commit to touch the secret is 3f2a9c1.
DIGESTS = words("checksum commit commits digest fingerprint hash md5 sha sha256")
# These say so only as the subject of the sentence: the request with the stale key is 3f2a9c1.
NUMBERED_THINGS = words(
    "bug build change container fix image job merge patch release request revert reverted run trace"
)

# A value that holds one of these is there to be replaced.
PLACEHOLDER_PARTS = (
    *("changeme", "change_me", "change-me", "changeit", "changethis", "example", "placeholder", "redacted"),
    *("xxxx", "***", "...", "…", "•", "●"),
)
PLACEHOLDER_WORDS = words("""
    choose dummy fake foo foobar generate goes here insert invalid masked mock paste removed replace sample some tbd
    todo wrong your yours
""")

# Pieces of the samples that standards, vendors' manuals and emulators print.
PUBLISHED_SAMPLES = (
    *("16C7e42F29", "4eC39HqLyj", "BQokikJOvB", "AAHdqTcvCH", "ABC-DEF1234"),  # GitHub, Stripe, Telegram
    *("123e4567-e89b", "550e8400-e29b"),  # UUIDs
    *("Eby8vdM02x", "C2y6yDjf5/"),  # Azure's storage and Cosmos emulators
    *("mF_9.B5f-4", "2YotnFZFEj", "tGzv3JOkF0", "czZCaGRSa3", "7Fjfp0ZBr1", "JBSWY3DPEH"),  # OAuth, TOTP
)
# The same for what a JWT or a Basic header holds once it is decoded. An anonymous role is meant for browsers.
DECODED_SAMPLES = (
    *("john doe", '"1234567890"', '"some":"payload"', '"iss":"joe"', "supabase-demo", '"role":"anon"'),
    *("open sesame", "user:pass", "username:password", "sample nonce"),
)

FILE_TYPES = words("""
    c cfg conf cpp crt cs css csv db env go gpg gz h html ini ipynb java jks js json jsonl jsx kdbx key kt lock log md
    p12 parquet pdf pem pfx php png properties pub py rb rs sh sql svg swift tf toml ts tsx txt vue xml yaml yml zip
""")

# Names that come with a number: sha256, oauth2, 1Password.
NUMBERED = words("""
    aes alpine amd android arch argon arm auth base bcrypt beta bip blake build chacha char chars chrome cp curve cve
    day days debian digit digits ec ecdsa ed erc es fido gcm gen gpt hmac hs http https id int ios ipv iso java jdk jwt
    kdf latin level linux log macos md mfa min mysql net node ntlm oauth oidc otp pbkdf phase php pkcs poly port
    postgres python rc rfc round rs rsa run saml scram scrypt secp sha socks sqlite ssh ssl stage step tier tls totp
    ubuntu uint utf uuid varchar web webauthn win windows wpa yubikey
""")

# Words that names of settings, stores and states are made of. A passphrase is made of others.
COMMON = (
    ABOUT
    | TELLING
    | NUMBERED
    | words("""
    a absent again all always an and any are as ask at auto automatic aws azure based be been before bitwarden blank
    bool boolean both by bytes can case character characters chosen code config configured correct credential
    credentials creds current data database db default dev disabled do docker each east empty enabled encrypted enter
    environment every expired false for forgot from generated get given google guest has have hidden if in incorrect
    insensitive integer into is it keepass kept key keychain keyring keys known lastpass local login long mandatory
    missing must my never new nil no none not nothing null number of off old on once one only optional or other out
    own pass passphrase passwd password passwords per plain plaintext present private protected pw pwd random read
    redis reused rotated same secrets secure see sensitive sent set settings should stored str string strong team text
    than that the their then this time to token tokens too true two undefined unique unknown unset up us use used user
    username value via was weak west when will with without written
""")
)

# What images and tutorials ship with. Everybody knows them.
STOCK_PASSWORDS = words("""
    admin anonymous elastic grafana guest keycloak localstack mariadb minioadmin mongodb mypass mypassword mysecret
    mysecretpassword oracle postgres postgresql rabbitmq raspberry rootpassword supersecret testing testpass
    testpassword vagrant wordpress
""")

STOCK_PIECES = words("""
    abc hardcoded hunter my mysecret pass passwd password secret secretvalue secure securepassword strong super test
    value very
""")

# The pairs of letters that words are mostly made of. Half of all random pairs are not among them.
LETTER_PAIRS = words("""
    ab ac ad af ag ai ak al am an ap ar as at au av aw ax ay az ba be bi bj bl bo bp br bs bt bu by ca cc ce ch ci ck
    cl co cr cs ct cu cy da dc dd de di dl do dp dr ds dt du dv ea eb ec ed ee ef eg eh ei ek el em en eo ep eq er es
    et ev ew ex ey fa fe ff fi fl fo fr fs ft fu fy ga ge gg gh gi gl gn go gr gs gt gu ha he hi hl ho hr ht hu ia ib
    ic id ie if ig il im in io ip ir is it iv ix iz ja je ji jo ju ka ke ki kl kn ko ks kw ky la lc ld le li lk ll lm
    ln lo lp ls lt lu lv ly ma mb md me mi ml mm mo mp ms mu na nc nd ne nf ng nh ni nk nl nn no np ns nt nu nv ny oa
    ob oc od of og oi ok ol om on oo op or os ot ou ov ow oy oz pa pd pe ph pi pl po pp pr ps pt pu py qu ra rb rc rd
    re rf rg ri rk rl rm rn ro rp rr rs rt ru rv ry sa sc se sf sh si sk sl sm so sp ss st su sy ta tc td te tf th ti
    tl tm to tp tr ts tt tu tw ty ua ub uc ud ue uf ug ui ul um un uo up ur us ut va ve vi vo wa we wh wi wl wn wo wr
    ws xa xc xe xi xp xt yi ym yn yo yp ys yt za ze zi zo
""")
