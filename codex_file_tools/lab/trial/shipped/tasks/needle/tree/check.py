from shipping import Parcel, price

for country, limit in [("Portugal", 20), ("Poland", 15), ("Spain", 30)]:
    below, at, above = (price(country, Parcel(kilograms)) for kilograms in (limit - 1, limit, limit + 1))
    assert at - below < 100, f"{country} charges the surcharge at {limit} kg"
    assert above - at > 300, f"{country} charges no surcharge above {limit} kg"
