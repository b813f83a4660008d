from dataclasses import dataclass

from . import americas, asia, europe


@dataclass
class Parcel:
    kilograms: int
    length: int = 30
    value: int = 0
    express: bool = False
    remote: bool = False


def price(country, parcel):
    prices = {**vars(europe), **vars(americas), **vars(asia)}
    return prices[f"price_{country.lower()}"](parcel)
