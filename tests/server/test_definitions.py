from pathlib import Path

import pytest

from codex_file_tools.server.descriptions import load_set, shipped_sets
from codex_file_tools.settings import Settings
from codex_file_tools.template.authoring import definitions_json


@pytest.mark.parametrize("name", shipped_sets())
def test_each_shipped_set_stays_within_750_tokens(name, count_tokens):
    assert count_tokens(definitions_json(load_set(name, Path()).filled(Settings()))) <= 750
