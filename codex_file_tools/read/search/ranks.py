"""Which files matter most when hits do not all fit. Only the path decides, so that the order is predictable."""

import enum
import re


class Rank(enum.IntEnum):
    SOURCE = 0
    TEST = 1
    CONFIG = 2
    PROSE = 3
    DATA = 4


_DATA = re.compile(
    r"(^|/)(node_modules|vendor|third_party|dist|fixtures?|testdata|__snapshots__)/"
    r"|\.(json[l5]?|csv|tsv|xml|svg|lock|sum|map|snap|log|pot?|min\.js|min\.css)$|-lock\.ya?ml$",
    re.IGNORECASE,
)
_CONFIG = re.compile(r"\.(ya?ml|toml|ini|cfg|conf|properties)$|(^|/)\.[^/]*$", re.IGNORECASE)
_PROSE = re.compile(
    r"(^|/)(docs?|examples?|changelogs?)/|\.(mdx?|rst|txt|adoc|rdoc)$|(^|/)(?-i:[A-Z]{4,})$",
    re.IGNORECASE,
)
# tests/, test-data/, test_cart.py, cart_test.go, cart.spec.ts, CartTest.java
_TEST = re.compile(r"(^|[/._-])(tests?|specs?|testing|conftest|benchmarks?)([/._-]|$)|[a-z]Tests?[./]")


def rank_of(name: str) -> Rank:
    if _DATA.search(name):
        return Rank.DATA
    if _TEST.search(name):
        return Rank.TEST
    if _CONFIG.search(name):
        return Rank.CONFIG
    if _PROSE.search(name):
        return Rank.PROSE
    return Rank.SOURCE
