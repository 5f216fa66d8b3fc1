"""Files that most likely hold a password or a key."""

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
)
_HARMLESS = (".example", ".sample", ".template", ".dist", ".pub")
_FOLDERS = {".ssh", ".gnupg", ".aws", ".kube"}
# With some of the key itself, so that code which only mentions the heading is still sent.
_PRIVATE_KEY = re.compile(
    r"(?s)-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,9}-----.{0,200}?[\w+/]{40}"
)


def is_secret(path: Path, text: str = "") -> bool:
    """By its name, that of the file that it links to, or a private key in its text."""
    return any(map(_named_like_one, (path, path.resolve()))) or bool(_PRIVATE_KEY.search(text))


def _named_like_one(path: Path) -> bool:
    name = path.name.lower()
    known = any(fnmatchcase(name, each) for each in _NAMES) or _FOLDERS & set(path.parts)
    return bool(known) and not name.endswith(_HARMLESS)
