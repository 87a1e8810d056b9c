"""Keys and passwords that no label stands before. Providers' own formats come from detect-secrets."""

import re
from collections.abc import Iterator
from pkgutil import resolve_name

import regex

from privacy.detection.patterns.rule import Rule, Span
from privacy.detection.secrets import is_credential, is_placeholder, is_random, stands_out

_VALUE = r"""(?|"(?P<value>[^"\n]{4,512})"|'(?P<value>[^'\n]{4,512})'|(?P<value>[^\s"'`]{4,512}+))"""
_IN_PROSE = (
    r"""\**(?|["“](?P<value>[^"”\n]{4,128})["”]|['`](?P<value>[^'`\n]{4,128})['`]"""
    r"""|(?P<value>[^\s"'`]{4,512}(?<![.,;)*])))"""
)
_SECRET = r"(?i:pass(?:word|wd|phrase|code)?|pwd|secret|token|(?:api|access|secret|private|license)[-_]?key)"
_OWN_WORD = r"(?<![A-Za-z](?=[a-z]))"
_SPOKEN = (
    r"(?i:pass(?:word|phrase|code)|pwd?|(?:api|access|secret|licen[cs]e|wi-?fi) key|token|secret|pin"
    r"|passwort|kennwort|mot de passe|contraseña|senha|wachtwoord|lösenord|пароль)"
)
_LINKS = r"is|was|are|to|ist|lautet|est|es|é|är"
_ARGUMENTS = r"(?:[^\n|;&]|\\\n){0,200}?"
_PASSWORD_FLAGS = {
    r"mysql\w*|mariadb[\w-]*|7za?|unrar|rar": "-p",
    r"sshpass|mongo\w*|(?:docker|podman|az|oc|helm registry) login|cqlsh": "-p ?",
    r"sqlcmd|bcp|isql|zip|unzip|mosquitto_\w+|ipmitool": "-P ?",
    r"redis-cli|valkey-cli": "-a ",
    r"ldap\w+": "-w ?",
    r"openssl": "(?:-k |-pass(?:in|out)? pass:)",
    r"keytool|jarsigner": "-(?:store|key)pass ",
    r"smbclient|rpcclient": r"-U ?[^\s%]+%",
    r"sqlplus|expdp|impdp": r"\w+/(?=[^\s@]+@)",
}
# Artifactory's is left out: two capitals are its whole prefix, and any base64 holds them.
_PROVIDERS = {
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "mailchimp": "MailchimpDetector",
    "openai": "OpenAIDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
    "twilio": "TwilioKeyDetector",
}
_NEXT = regex.compile(rf"(?:(?: (?:{_LINKS}))?(?: now| still)?:?\s){_IN_PROSE}")
_LINK = regex.compile(rf"(?: (?:{_LINKS})(?: now| still)?\b:?|:)(?=\s)")
_CLAUSE = regex.compile(
    r" (?:for|of|on|to|at|in|has|was|is|für|pour|para|du|de|del)\b(?:[^\n.!?;]|\.\w){0,80}"
)


def _spoken(word: "regex.Match[str]") -> Iterator[Span]:
    """The value follows at once, or after a clause that says whose it is."""
    text, start = word.string, word.end()
    clause = _CLAUSE.match(text, start)
    links = _LINK.finditer(text, start, clause.end() + 1) if clause else ()
    # A token or a secret is many things, so its value must be long. A PIN is also an electrical contact.
    least = 16 if word[0].lower() in ("token", "secret") else 6
    for at in (start, *(link.end() for link in links)):
        if found := _NEXT.match(text, at):
            value = found["value"]
            if word[0].lower() in ("pin", "passcode") and value.isdigit():
                fits = word[0] != "pin" or text.startswith(" is", start)
            else:
                fits = len(value) >= least and word[0].lower() != "pin" and stands_out(value)
            if fits:
                yield found.span("value")
                return


def _opening(pattern: str) -> str:
    """A pattern up to its first long repeat."""
    return re.sub(r"(?<=\])\+.*", "", re.sub(r"\{\d\d+(?:,\d*)?\}.*", "{8}", pattern))


def maintained() -> Iterator[Rule]:
    """detect-secrets' patterns, without its scanner, which can send a key to its provider to verify it."""
    for module, detector in _PROVIDERS.items():
        patterns = resolve_name(f"detect_secrets.plugins.{module}:{detector}")().denylist
        # Those that look for a keyword nearby are left to our labels.
        for pattern in (pattern for pattern in patterns if ".{0," not in pattern.pattern):
            case = "(?i)" * bool(pattern.flags & re.IGNORECASE)
            # They only say that a line holds a key, so one may take in its name or leave off its end.
            name, key = re.findall(r"^(\w+=|)(.*)", pattern.pattern)[0]
            yield Rule(
                id=f"detect-secrets:{module}",
                type="credential",
                pattern=rf"{case}(?<![A-Za-z\d+]){name}(?P<value>(?:{key})[\w-]*+)",
                score=0.99,
                check=lambda value: is_random(value) and not is_placeholder(value),
                needs=case + _opening(pattern.pattern),
                reach=1200,
            )


RULES = (
    Rule(
        id="private-key",
        description="The body of a private key in PEM, OpenSSH or PGP armour.",
        type="credential",
        pattern=r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----\s+(?:[\w-]+: .*\s+)*+"
        r"(?P<value>[A-Za-z0-9+/=\s]{40,8000}[A-Za-z0-9=])\s*-----END",
        score=1,
        needs="-----B",
        reach=8400,
        finds=(f"-----BEGIN PRIVATE KEY-----\n⟦{'bm90IGEga2V5' * 6}⟧\n-----END PRIVATE KEY-----",),
        ignores=("-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",),
    ),
    Rule(
        id="prefixed-key",
        description="A token with a provider's prefix, of any length, or a JSON Web Token.",
        type="credential",
        pattern=r"\b(?:(?:sk|pk|rk)[-_](?=[\w-]*[\dA-Z])[\w-]{16,}|(?:gh[pousr]|github_pat|hf|npm|whsec"
        r"|shpat|tok|gsk|r8)_(?=\w*[\dA-Z])\w{16,}|(?:glpat|xox[abprs]|pypi|xai|GOCSPX)-(?=[\w-]*[\dA-Z])[\w-]{16,}"
        r"|A[KS]IA[A-Z\d]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})",
        score=1,
        check=is_credential,
        needs=r"\b(?:[spr]k[-_]|gh[pousr]_|github_pat|hf_|npm_|whsec|shpat|tok_|gsk_|r8_|glpat|xox|pypi-|xai-"
        r"|GOCSPX|A[KS]IA|AIza|eyJ)",
        reach=8000,
        finds=("use ⟦sk-Zk2Vd9Rw4Hn8Tb3Lc6⟧",),
        ignores=("sk-XXXXXXXXXXXXXXXXXXXX", "sk-YOUR_API_KEY_GOES_HERE", "AKIAIOSFODNN7EXAMPLE"),
    ),
    Rule(
        id="password-in-url",
        description="The password of a URL or a connection string.",
        type="credential",
        pattern=r"(?:://[^\s/:@]{0,64}:|jdbc:oracle:\w+:\w+/)(?P<value>[^\s/\"']{4,128})@"
        r"|\b\w+:(?P<value>[^\s/:\"']{4,128})@tcp\(",
        score=0.95,
        check=is_credential,
        needs=r"://|jdbc:oracle|@tcp\(",
        finds=(
            "psql postgres://app:⟦s3cr3t-pw⟧@db/main",
            "amqp://app:⟦p@ss-w0rd9⟧@mq/",
            "app:⟦heron47x⟧@tcp(db)/",
        ),
        ignores=("postgres://user:password@db/main", "postgres://app:${PW}@db/main"),
    ),
    Rule(
        id="password-in-settings",
        description="The password among settings that semicolons or ampersands divide.",
        type="credential",
        pattern=r"(?<=[;&?] ?|=[\"'])"
        r"(?i:password|pwd|(?:account|sharedaccess|api_?)key|sig|(?:client_?)?secret)="
        r"(?|\{(?P<value>[^}\n]{4,128})\}(?<=\d.*)|(?P<value>[^;&\s\"']{4,512}))",
        score=0.94,
        check=is_credential,
        needs=r"(?i:password|pwd|key|sig|secret)=",
        reach=600,
        finds=('c="Server=.;Uid=sa;Pwd=⟦Ferry#badger31⟧;"', "?user=app&password=⟦wintergarten⟧&ssl=1"),
        ignores=("Server=.;Password={0};", "Server=.;Password={password};"),
    ),
    Rule(
        id="authorization-header",
        description="What follows the scheme of an HTTP Authorization header.",
        type="credential",
        pattern=r"(?:Bearer|Basic|(?i:authorization\W{1,4}(?:token|apikey|bearer))) "
        r"(?P<value>[\w+/=.~-]{8,}+)",
        score=0.92,
        check=stands_out,
        needs=r"Bearer |Basic |(?i:authorization)",
        reach=4000,
        finds=('-H "Authorization: Bearer ⟦mq7Zk2Vd9Rw4⟧"',),
        ignores=("Bearer YOUR_TOKEN", "Basic authentication", "Basic Openpyxl"),
    ),
    Rule(
        id="password-option",
        description="The argument of an option or a setting whose name says that it is secret.",
        type="credential",
        pattern=rf"(?:(?<![\w-])--?(?:\w+-){{0,3}}|\b(?:ENV|setx?|setenv) (?:\w+_)?|\blogin \S+\s+|\brequire)"
        rf"{_SECRET}[ =]{_VALUE}",
        score=0.92,
        check=lambda value: is_credential(value) and not re.fullmatch(r"-.*|\d{1,5}", value),
        needs=rf"{_SECRET}[ =]",
        reach=600,
        finds=(
            "deploy --client-secret '⟦otter 62!x⟧'",
            "aws configure set aws_secret_access_key ⟦mq7Zk2Vd9Rw4⟧",
            "machine ftp.example.com login ana password ⟦heron47x⟧",
        ),
        ignores=("--password $PW", "--password --verbose", "--max-token 4096"),
    ),
    Rule(
        id="password-assigned",
        description="What a variable, a property or a header whose name says that it is secret is set to.",
        type="credential",
        pattern=rf"{_OWN_WORD}{_SECRET}(?:[\"']\]?)?(?:: ?[sS]tr(?:ing)?)?"
        r" *(?::=|=>|=(?!=)|:(?!:)) *"
        r"(?|\"(?P<value>[^\"\n]{4,512})\"|'(?P<value>[^'\n]{4,512})'"
        r"|(?P<value>[^\s\"'`,;()]{6,512}+)(?!\())",
        score=0.85,
        check=stands_out,
        needs=rf"{_SECRET}[\"'\]]* *[:=]",
        reach=600,
        finds=('apiKey := "⟦heron47x⟧"', "db.password = ⟦heron47x⟧", "-H 'X-Api-Key: ⟦heron47x⟧'"),
        ignores=("token = next_token2", "password = self.cfg.pw", "bypass: heron47x", "token = sha256hex(x)"),
    ),
    Rule(
        id="password-in-environment",
        description="The rest of a line of an environment file, whatever punctuation it holds.",
        type="credential",
        pattern=rf"(?m)^(?:export )?(?:[A-Z\d]+_)*(?=[A-Z]){_SECRET}=(?P<value>[^\s\"'`]{{8,512}})\r?$",
        score=0.86,
        check=stands_out,
        needs=rf"{_SECRET}=",
        reach=600,
        finds=("SECRET_KEY=⟦x-a$b(c)d#1,9;z8y7⟧",),
        ignores=("TOKEN=$(cat)", "PWD=/home/ana/2024"),
    ),
    Rule(
        id="login-in-prose",
        description="The second of two words that a sentence gives to log in with.",
        type="credential",
        pattern=r"\b(?i:credentials|creds|login|(?:log|sign) in)(?: (?:are|is|with|as|using))?:? "
        r"[\w.@-]{2,64}(?: / |[:/])(?P<value>[^\s\"'`/]{6,128}+(?<![.,;])|[^\s\"'`/]{6,128}(?=[.,;]\s))",
        score=0.8,
        check=stands_out,
        needs=r"(?i:credentials|creds|log ?in|sign in)[ :]",
        finds=("Log in as admin / ⟦Ferry&otter3⟧, then wait.", "The credentials are ana:⟦heron47x⟧"),
        ignores=("Log in with username/password first.", "login https://example.com"),
    ),
    Rule(
        id="password-flag",
        description="The argument of the short option by which a well-known program takes its password.",
        type="credential",
        pattern="|".join(
            rf"\b(?:{program})(?= ){_ARGUMENTS} {flag}(?P<q>[\"']?)"
            r"(?P<value>(?<=[\"'])[^\n]{4,128}?(?=(?P=q))|[^\s\"'`]{4,128}?(?=[\s\"'`]|$|@\S+(?<=/\S+)))"
            for program, flag in _PASSWORD_FLAGS.items()
        ),
        score=0.92,
        check=lambda value: is_credential(value) and not value.startswith("-"),
        needs=rf"\b(?:{'|'.join(_PASSWORD_FLAGS)}) ",
        reach=400,
        finds=(
            "mysqldump -u root -p⟦Ferry_heron47⟧ shop",
            "sshpass -p '⟦otter 62!x⟧' ssh db",
            "redis-cli -h db -a ⟦heron47x⟧ ping",
            "sqlplus scott/⟦heron47x⟧@orcl",
        ),
        ignores=(
            "mysql -u root -p shop2024",
            "mysql -P3306",
            "mkdir -p out2024",
            "docker run -p 8080:80 web",
        ),
    ),
    Rule(
        id="user-and-password",
        description="The second half of `user:password`, as curl takes it or as .pgpass keeps it.",
        type="credential",
        pattern=rf"(?m)\b(?:curl|https?|wget)(?= ){_ARGUMENTS} (?:-[ua] ?|--(?:user|auth)[ =])[\"']?"
        r"[^\s:\"']*:(?P<value>[^\s\"'`]{4,256})"
        r"|^[\w.*-]+:(?:\d{4,5}|\*):[A-Za-z*][\w-]*:[A-Za-z*][\w-]*:(?P<value>\S{4,128})$",
        score=0.92,
        check=is_credential,
        needs=r" -[ua]|--(?:user|auth)[ =]|:(?:\d{4}|\*)\d?:[A-Za-z*]",
        reach=400,
        finds=("curl -s -u ana:⟦heron47x⟧ https://example.com", "db:5432:shop:app:⟦heron47x⟧"),
        ignores=("curl -u user:password https://example.com", "docker run -u 1000:1000 web"),
    ),
    Rule(
        id="password-in-statement",
        description="A password in SQL, or given to a call after its own name or a user's.",
        type="credential",
        pattern=rf"(?:(?i:identified (?:with \w+ )?by|\bpassword) |{_OWN_WORD}{_SECRET}"
        r"(?:\(|[\"'], ?(?<=\(\S+ ?))"
        r"|(?:login|[aA]uth ?=? ?|Credentials?)\([\"'][^\"'\n]{1,80}[\"'], ?)"
        r"(?P<q>[\"'])(?P<value>[^\s\"']{4,256})(?P=q)(?!, ?[\"'])",
        score=0.9,
        check=stands_out,
        needs=rf"(?:(?i:by|password) |{_SECRET}(?:\(|[\"'], ?))[\"']"
        r"|(?:login|[aA]uth ?=? ?|Credentials?)\([\"']",
        reach=400,
        finds=(
            "CREATE USER app IDENTIFIED BY '⟦heron47x⟧';",
            "define('DB_PASSWORD', '⟦heron47x⟧');",
            'get(url, auth=("ana", "⟦heron47x⟧"))',
        ),
        ignores=('getenv("DB_PASSWORD", "changeme")', '["password", "address2"]'),
    ),
    Rule(
        id="password-in-prose",
        description="A word that is no ordinary one, which a sentence says is a password or a key.",
        type="credential",
        pattern=rf"\b{_SPOKEN}\b",
        score=0.8,
        needs=rf"{_SPOKEN}[ :]",
        reach=700,
        locate=_spoken,
        finds=(
            "The password for the staging site is ⟦Ferry!otter62⟧ and has not changed.",
            "I reset her password to `⟦heron47x⟧`.",
            "Das Passwort lautet ⟦heron47x⟧.",
            "Her PIN is ⟦4821⟧.",
        ),
        ignores=(
            "The password is stored in config.yaml.",
            "The token is base64-encoded.",
            "The token limit is 4096.",
            "Pin the version to v2.4.1.",
        ),
    ),
    Rule(
        id="webhook",
        description="The secret end of a webhook's address.",
        type="credential",
        pattern=r"https://[\w./-]{0,80}?hook[\w./-]*?/(?P<value>[\w-]{20,}+)(?!/)",
        score=0.93,
        check=is_credential,
        needs="hook",
        finds=("https://chat.example.com/hooks/⟦mq7Zk2Vd9Rw4Hn8Tb3Lc6⟧",),
        ignores=("https://example.com/docs/webhooks/how-to-set-up-an-endpoint",),
    ),
)
