"""Every case, against the installed server over stdio."""

import os

import pytest

import cases
import damage_cases
import literal_cases
from case_runner import play
from support import start_server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with start_server(home, env={"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C"}) as client:
        yield client


@pytest.mark.parametrize(
    "case", cases.CASES + damage_cases.CASES + literal_cases.CASES, ids=lambda case: f"{case.group}/{case.name}"
)
def test_case(server, case, tmp_path):
    play(server, case, tmp_path.resolve())
