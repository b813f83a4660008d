"""Files that usually hold secrets. They are shown only when asked for by name, never because a search met them."""

import fnmatch
import re
from pathlib import PurePath

_SECRET = (
    *(".env", ".env.*", ".env-*", "*.env", ".envrc", ".dev.vars", "*.tfvars", "*.tfstate", "*.tfstate.backup"),
    *("*.pem", "*.key", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".ssh/id_*"),
    *(".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials"),
    *("credentials", "credentials.json", "credentials.toml", "secrets.json", "secrets.toml", "secrets.y*ml"),
    *(".docker/config.json", ".kube/config", ".codex/auth.json"),
)
_ONE_NAME = re.compile("|".join(fnmatch.translate(glob) for glob in _SECRET if "/" not in glob))
_WITH_FOLDER = re.compile("|".join(fnmatch.translate(glob) for glob in _SECRET if "/" in glob))
# Such a file is there to be copied, and holds no real values: .env.example, sample.env
_TEMPLATE_WORDS = {"example", "sample", "template", "dist"}


def holds_secrets(real: str) -> bool:
    path = PurePath(real.lower())
    if _TEMPLATE_WORDS.intersection(path.name.split(".")):
        return False
    return bool(_ONE_NAME.match(path.name) or _WITH_FOLDER.match(f"{path.parent.name}/{path.name}"))
