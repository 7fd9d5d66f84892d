"""How each language speaks of a secret. Data only: lower case, with an underscore for a space."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from memtend.checks.credentials.vocabulary import words


class Language(NamedTuple):
    passwords: str
    keys: str = ""
    logins: str = ""
    links: str = ""
    """Words that lead from a label to its value: the password IS x."""
    fillers: str = ""
    """Words that may stand between a link and the value: is NOW x."""
    owners: str = ""
    """Words that lead to an owner or a place, and so not to the value: the password FOR x, is IN x."""
    means: str = ""
    """Words that lead from an action to what it is done with: log in WITH x."""
    changes: str = ""
    """How verbs of change start: we CHANGed the password to x."""
    results: str = ""
    """Words that lead to the value after one of those, and to an owner otherwise: the password TO the lab."""
    untelling: str = ""
    """How words start that, beside "key", make it one that opens nothing: public, cache, primary."""


# "key", "token", "secret", "pass" and "pin" depend on the words around them, so labels.py reads those.
LANGUAGES = {
    "English": Language(
        passwords="password passwords passwd passphrase passcode pass_phrase pwd pw psk pswd pword "
        "p/w recovery_phrase seed_phrase bindpw rootpw",
        keys="bearer pat totp_seed",
        logins="login logins logon log_in logs_in logged_in logging_in log_into log_on sign_in signs_in signed_in "
        "sign_into signin authenticate authenticates credential credentials creds basic_auth connect_as ssh_as ssh_in "
        "unlock unlocks unlocked decrypt decrypts",
        links="is are was were be been becomes became remains stays equals reads it's that's 's namely",
        fillers="now still just simply currently always again also actually literally exactly temporarily set "
        "has had got changed reset rotated updated back one value defaults",
        owners="for of on in at under from inside into via see by per",
        means="with using use uses used enter type try paste",
        changes="chang set reset rotat updat switch default revert replac bump back",
        results="to",
    ),
    "German": Language(
        passwords="passwort passwörter kennwort zugangscode",
        keys="schlüssel geheimnis",
        logins="zugangsdaten anmelden anmeldung anmeldedaten einloggen zugang",
        links="ist lautet war heißt",
        fillers="jetzt nun aktuell weiterhin wurde",
        owners="für von vom des im unter aus",
        means="mit",
        changes="änder geändert setz gesetzt wurde habe hat",
        results="auf",
        untelling="öffentlich cache primär fremd",
    ),
    "French": Language(
        passwords="mot_de_passe mots_de_passe mdp phrase_de_passe phrase_secrète",
        keys="clé clef jeton",
        logins="identifiants connexion connecter connectez",
        links="est était c'est sera reste devient",
        fillers="maintenant désormais toujours",
        owners="de du pour dans sous sur",
        means="avec",
        changes="chang remplac modifi",
        results="en par",
        untelling="publique cache primaire étrangère",
    ),
    "Spanish": Language(
        passwords="contraseña contrasena clave",
        keys="llave secreto",
        logins="credenciales iniciar_sesión inicia_sesión acceso",
        links="es era será como",
        fillers="ahora actual",
        owners="de del para en",
        means="con",
        changes="cambi actualiz restablec qued",
        results="a por en",
        untelling="públic caché primaria foránea idempot",
    ),
    "Portuguese": Language(
        passwords="senha palavra-passe",
        keys="chave segredo",
        logins="credenciais acesso entrar",
        links="é era",
        fillers="agora atual",
        owners="do da para em",
        means="com",
        changes="alter mud troc redefin",
        results="para",
        untelling="públic cache primária estrangeira",
    ),
    "Italian": Language(
        "parola_d'ordine", "chiave", "credenziali accedi", "è", "ora", "di della per nel", "con", untelling="pubblic"
    ),
    "Dutch": Language("wachtwoord", "sleutel", "inloggen inloggegevens", "is luidt", "nu", "voor van", "met"),
    "Swedish, Danish, Norwegian": Language("lösenord adgangskode kodeord passord passordet", "nyckel", "", "är er"),
    "Finnish": Language("salasana", links="on"),
    "Polish": Language("hasło hasła haslo", "klucz", "zaloguj", "to jest", "teraz", "do dla"),
    "Czech": Language("heslo", "klíč", links="je", owners="pro"),
    "Romanian": Language("parola parolă", links="este"),
    "Hungarian": Language("jelszó jelszava"),
    "Turkish": Language("şifre sifre parolası", "anahtar"),
    "Greek": Language("κωδικός", links="είναι"),
    "Russian, Ukrainian": Language(
        passwords="пароль пароля паролем",
        keys="ключ токен секрет",
        logins="логин логін учётка учетка доступ",
        links="это це теперь",
        fillers="сейчас",
        owners="от для в від",
        changes="измен смен помен змін",
        results="на",
        untelling="публичн открыт кэш кеш первичн внешн",
    ),
    "Arabic, Persian": Language("كلمة_المرور كلمة_السر رمز_عبور گذرواژه", "مفتاح", links="هي هو"),
    "Hebrew": Language("סיסמה סיסמת", links="היא"),
    "Hindi": Language("पासवर्ड", links="है"),
    "Indonesian": Language("kata_sandi sandi sandinya passwordnya", "kunci", links="adalah yaitu", owners="untuk di"),
    "Vietnamese": Language("mật_khẩu", "khóa khoá", "đăng_nhập tài_khoản", "là thành", owners="của cho trong"),
    "Thai": Language("รหัสผ่าน", links="คือ"),
    "Chinese": Language(
        passwords="密码 密碼 口令",
        keys="密钥 密鑰 秘钥 金鑰 令牌",
        logins="账号 帳號 账户 登录 登入 凭据",
        links="是 为 為 成 成了 为了",
        untelling="公开 公開 缓存 快取 幂等",
    ),
    "Japanese": Language(
        passwords="パスワード パスフレーズ 暗証番号 合言葉",
        keys="キー トークン シークレット",
        logins="ログイン アカウント 認証情報",
        links="は が を は現在 は今",
        untelling="公開 キャッシュ 主 外部 冪等 ソート",
    ),
    "Korean": Language("비밀번호 패스워드 암호 비번", "토큰 시크릿 인증키 api_키", "로그인 계정", "는 은 가 를"),
}


@lru_cache(maxsize=64)
def links_beside(password: str) -> frozenset[str]:
    """Finnish "on" and Polish "to" mean "is", but only after a label of that language."""
    return words(" ".join(each.links for each in LANGUAGES.values() if password in each.passwords.split()))


def every(part: str) -> frozenset[str]:
    """One field of all languages together, since a note may mix them."""
    return words(" ".join(getattr(language, part) for language in LANGUAGES.values()))
