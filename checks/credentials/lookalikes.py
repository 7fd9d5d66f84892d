"""What stands where a value could and is none, each by name. Data only: a pattern for how it starts."""

# Too exact for random text to fall into.
SYNTAX = {
    "expansion": r".*(?:\$\{\w+[}:.\[]|\$\{\w+$|\$\([a-z]+[ )]|\{\{.*\}\}|%\(\w+\)s)|\$?\{\{|![A-Za-z][a-z]+$",
    "address": r"[a-z+]+://|[\w.+-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}$|[a-z]{3,}:(?:[a-z_-]{3,}[:/#]|/[a-z]{2})",
    "password hash": r"\$(?:2[abxy]?|[156y]|argon2\w*|pbkdf2[\w-]*|scrypt|apr1)\$|pbkdf2_\w+\$|\{\w{3,8}\}\S{20}",
    "digest or cipher text": r"(?i:(?:.*@)?sha\d+|md5)[:=-]\S{20}|ENC[\[(]",
    "regular expression": r".*(?:\[\^|\(\?[=!i]|\[\w{0,9}(?:A-Z|a-z|0-9)|a-z0-9|\\[sdw][*+{]|\.\*.*\.\*)",
    "call": r"[a-z_]{3,}(?:\.[a-z_]{3,})*\(.*\)$",
    "assignment": r"(?:[a-z]{3,},)*[a-z_]{3,}=(?:$|[a-z]{3}|\d\d?$)",
}
# Each holds whatever the letters are, unless they are scattered among punctuation.
FORMS = {
    "variable": r"\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+(?:[A-Z][a-z]{2,})*[0-9]?|env:\w+)$|%\w+%$|@[\w.]+@$|.*(?:\$\{\w|\{\{)",
    "placeholder": r"<[^<>]+>$|.*<[A-Za-z_ -]{3,}>|\[[\w -]+\]$|.*\{[A-Za-z_.]*\}",
    "route or page": r"/[a-z]{3,}[/?]|[a-z]{3,}\.[a-z]{2,3}/",
    "id of an object": r"(?:acct|asst|cus|evt|file|msg|org|price|proj|req|run|sub|thread|user)[_-]\w{14,}$",
    "qualified id": r"[a-z]{3,}:[0-9a-f]{8}|(?:rsa|dsa|ed|cv)\d+/|0x[0-9A-F]{16}$",
    "handle": r"@[a-z][a-z0-9_/-]+$",
    "relative path": r"[~.]{1,2}[/\\]|[A-Z]:\\",
    "version or date": r"[v~^<>=#$]*\d+(?:[.:/,x-]\d+)+(?:[-+.TZ][\w.:+-]*|[a-z%+]*)$",
    "amount": r"[~#$]?\d+-?[a-zA-Z%+]{1,3}$|\d{1,4}\+?-[a-z-]+$",
    "package and version": r"@?[a-z][a-z/._-]*(?:@|[=~><]=)[v^~]?\d+(?:\.[\dx]+)*$(?<!@\d{3})(?<!@\d{4})",
    "ticket": r"[A-Z]{2,10}(?:-\d+)+$|(?:PR|pr|[Ii]ssue)#\d+$",
    "link": r".*\]\([\w./#]",
    "path in words": r"[\w.-]*+(?:/[a-z_.-]{3,}+){2}|[a-z_.-]{3,}+/[a-z_.-]{3,}+(?:/|$)",
    "published key": r"pk[_.-]|phc_|sb_publishable_|age1|AAAA[BCE]\w{3}",
    "option": r"--?[a-z][a-z-]*(?:=|$)",
}
# Words that say what a password is like.
DESCRIPTIONS = {
    "participle": r"(?:\w+-){1,3}(?:[a-z]{3,}(?<!e)ed|[a-z]{3,}able|only|style|safe|like|[a-z]{4,}[ae]nt|specific)$",
    "participle in German or Spanish": r"\w+-(?:[a-z]+(?:iert|ado|ada)|ge\w+t)$",
    "list of words": r"[a-z]{3,}(?:\+[a-z]{3,})+$|[A-Z][A-Za-z]{1,5}(?:\+[A-Z][A-Za-z]{1,5})+$",
    "test name": r"Test[A-Z_]\w{12}|test_",
}
# Random text falls into these by chance, so they hold only for what reads as words.
WORDED = {
    "variable name": r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$|[$@:]\w+$(?<!\d)",
    "call, index or type": r"[\w.:$>!?-]+[(\[<]",
    "setting": r"[\w.-]{1,60}(?:=[^=]|::|->)",
    "path": r"[\w.@*-]*(?:[/\\][\w.@*#:-]*)+$",
    "host or attribute": r"[\w$-]*(?:\??\.[\w-]+)*\.[A-Za-z_]\w+(?<![a-z]{3}\d\d)(?<![a-z]\d{4})(?:[:#][\w-]+|!)?$",
    "qualified name": r"[a-z][\w-]*(?::[\w.*-]+)+$",
    "expression": r".*[|()\[\]{}<>\\]|[?&*]+\.?[A-Za-z_]+$",
    "selector": r"[a-z]*#[a-z][a-z-]+\d?$",
}
