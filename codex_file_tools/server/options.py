"""For the lab, until it imports these from codex/config.py."""

from codex_file_tools.codex.config import Options as Options
from codex_file_tools.codex.config import Reads as Reads
