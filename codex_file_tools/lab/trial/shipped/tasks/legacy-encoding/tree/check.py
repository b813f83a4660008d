import hashlib
from pathlib import Path

EXPECTED = {
    "caisse.ini": "3f4455837028f2f12ed5ded8f635c3581a46e276035dac689bcbf0b86b882517",
    "start.bat": "10236c78c2ef4d16ed9f1269c70c72b50526c64950ace05ef40654ae7940bbac",
}

for name, digest in EXPECTED.items():
    found = hashlib.sha256(Path(name).read_bytes()).hexdigest()
    assert found == digest, f"{name} lacks the change, or differs in some other byte"
