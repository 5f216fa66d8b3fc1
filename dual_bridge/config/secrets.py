"""Files that most likely hold a password or a key."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path

_NAMES = (
    *(".env", ".env.*", ".env-*", "*.env", ".envrc", ".dev.vars"),
    *("*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.ppk", "*.kdbx"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "*.tfstate", "*.tfvars"),
    *(".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials"),
    *("credentials", "credentials.json", "client_secret*.json", "keys.json", "kubeconfig"),
    *("secrets.json", "secrets.toml", "secrets.y*ml", "serve-token"),
    *(".credentials.json", "credentials.toml", ".vault-token", ".my.cnf", ".s3cfg", ".dockercfg"),
    *("*.tfstate.*", "*.tfvars.json", ".*_history"),
)
# Ordinary names, which hold a login only in these folders.
_PATHS = (
    *(".git/config", ".docker/config.json", "gh/hosts.yml"),
    *(".codex/auth.json", "opencode/auth.json", ".qwen/oauth_creds.json"),
)
_HARMLESS = (".example", ".sample", ".template", ".dist", ".pub")
_FOLDERS = {".ssh", ".gnupg", ".aws", ".kube", ".azure", "browser-profile"}
# With some of the key itself, so that code which only mentions the heading is still sent.
_PRIVATE_KEY = re.compile(
    r"(?s)-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,9}-----.{0,200}?[\w+/]{40}"
)
# Keys that their issuers made easy to recognise.
_TOKEN = re.compile(
    r"\b(?:sk-(?:proj|ant|or|svcacct)-[\w-]{40}|sk-[A-Za-z0-9]{32}|[rs]k_live_[A-Za-z0-9]{24}"
    r"|gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{60}|glpat-[\w-]{20}|xox[abprs]-\d{8,14}-[\w-]{20}"
    r"|AKIA[A-Z2-7]{16}\b|hf_[A-Za-z]{34}\b|npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{50})"
)
_PLACEHOLDER = re.compile(r"(?i)example|(.)\1{5}")


def is_secret(path: Path, text: str = "") -> bool:
    """By its name, that of the file that it links to, or a key in its text."""
    return (
        any(map(_named_like_one, (path, Path(os.path.realpath(path)))))
        or bool(_PRIVATE_KEY.search(text))
        or any(not _PLACEHOLDER.search(token) for token in _TOKEN.findall(text))
    )


def _named_like_one(path: Path) -> bool:
    name, parts = path.name.lower(), [part.lower() for part in path.parts]
    known = any(fnmatchcase(name, each) for each in _NAMES) or bool(_FOLDERS & set(parts))
    return (known or "/".join(parts[-2:]) in _PATHS) and not name.endswith(_HARMLESS)
