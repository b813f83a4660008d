"""Shipping prices in Europe, in cents. The rates are made up."""


def price_austria(parcel):
    """Austria: parcels over 20 kg pay a surcharge."""
    cents = 810 + 90 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 850
    if parcel.express:
        cents = cents * 14 // 10
    cents = max(cents, 600)
    if parcel.value > 300:
        cents += parcel.value * 1
    return cents


def price_belgium(parcel):
    """Belgium: parcels over 15 kg pay a surcharge."""
    cents = 630 + 47 * parcel.kilograms
    if parcel.kilograms > 15:
        cents += 400
    if parcel.length > 120:
        cents += 500
    if parcel.remote:
        cents += 200
    return cents


def price_bulgaria(parcel):
    """Bulgaria: parcels over 25 kg pay a surcharge."""
    cents = 940 + 51 * parcel.kilograms
    if parcel.kilograms > 25:
        cents += 650
    if parcel.value > 600:
        cents += parcel.value * 3
    if parcel.length > 90:
        cents += 875
    return max(cents, 1100)


def price_croatia(parcel):
    """Croatia: parcels over 20 kg pay a surcharge."""
    cents = 950 + 44 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 1050
    if parcel.remote:
        cents += 350
    if parcel.express:
        cents = cents * 12 // 10
    if parcel.length > 120:
        cents += 750
    return cents


def price_cyprus(parcel):
    """Cyprus: parcels over 30 kg pay a surcharge."""
    cents = 350 + 79 * parcel.kilograms
    if parcel.kilograms > 30:
        cents += 1400
    if parcel.remote:
        cents += 300
    cents = max(cents, 900)
    if parcel.value > 600:
        cents += parcel.value * 1
    if parcel.express:
        cents = cents * 13 // 10
    return cents


def price_czechia(parcel):
    """Czechia: parcels over 25 kg pay a surcharge."""
    cents = 650 + 43 * parcel.kilograms
    if parcel.kilograms > 25:
        cents += 950
    if parcel.length > 100:
        cents += 625
    cents = max(cents, 600)
    if parcel.remote:
        cents += 450
    if parcel.value > 500:
        cents += parcel.value * 4
    return cents


def price_denmark(parcel):
    """Denmark: parcels over 30 kg pay a surcharge."""
    cents = 1040 + 50 * parcel.kilograms
    if parcel.kilograms > 30:
        cents += 550
    if parcel.length > 130:
        cents += 375
    if parcel.remote:
        cents += 150
    cents = max(cents, 800)
    if parcel.express:
        cents = cents * 16 // 10
    return cents


def price_estonia(parcel):
    """Estonia: parcels over 25 kg pay a surcharge."""
    cents = 750 + 30 * parcel.kilograms
    if parcel.kilograms > 25:
        cents += 850
    if parcel.remote:
        cents += 150
    return max(cents, 500)


def price_finland(parcel):
    """Finland: parcels over 25 kg pay a surcharge."""
    cents = 1090 + 29 * parcel.kilograms
    if parcel.kilograms > 25:
        cents += 850
    if parcel.remote:
        cents += 400
    if parcel.length > 100:
        cents += 1000
    return cents


def price_france(parcel):
    """France: parcels over 20 kg pay a surcharge."""
    cents = 760 + 25 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 1100
    if parcel.remote:
        cents += 450
    if parcel.value > 400:
        cents += parcel.value * 3
    return max(cents, 500)


def price_germany(parcel):
    """Germany: parcels over 20 kg pay a surcharge."""
    cents = 560 + 34 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 450
    if parcel.remote:
        cents += 200
    if parcel.length > 150:
        cents += 625
    return max(cents, 1100)


def price_greece(parcel):
    """Greece: parcels over 15 kg pay a surcharge."""
    cents = 340 + 35 * parcel.kilograms
    if parcel.kilograms > 15:
        cents += 1200
    if parcel.value > 200:
        cents += parcel.value * 4
    if parcel.length > 110:
        cents += 875
    return cents


def price_hungary(parcel):
    """Hungary: parcels over 25 kg pay a surcharge."""
    cents = 340 + 48 * parcel.kilograms
    if parcel.kilograms > 25:
        cents += 1050
    if parcel.value > 500:
        cents += parcel.value * 4
    cents = max(cents, 1100)
    if parcel.express:
        cents = cents * 19 // 10
    return cents


def price_iceland(parcel):
    """Iceland: parcels over 30 kg pay a surcharge."""
    cents = 340 + 52 * parcel.kilograms
    if parcel.kilograms > 30:
        cents += 800
    cents = max(cents, 1200)
    if parcel.value > 500:
        cents += parcel.value * 1
    return cents


def price_ireland(parcel):
    """Ireland: parcels over 20 kg pay a surcharge."""
    cents = 810 + 25 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 1150
    if parcel.value > 400:
        cents += parcel.value * 3
    if parcel.length > 80:
        cents += 875
    cents = max(cents, 600)
    if parcel.remote:
        cents += 600
    return cents


def price_italy(parcel):
    """Italy: parcels over 30 kg pay a surcharge."""
    cents = 1140 + 80 * parcel.kilograms
    if parcel.kilograms > 30:
        cents += 1400
    cents = max(cents, 700)
    if parcel.value > 700:
        cents += parcel.value * 3
    return cents


def price_latvia(parcel):
    """Latvia: parcels over 25 kg pay a surcharge."""
    cents = 650 + 44 * parcel.kilograms
    if parcel.kilograms > 25:
        cents += 450
    if parcel.length > 120:
        cents += 875
    if parcel.value > 800:
        cents += parcel.value * 4
    if parcel.remote:
        cents += 200
    return cents


def price_lithuania(parcel):
    """Lithuania: parcels over 30 kg pay a surcharge."""
    cents = 790 + 47 * parcel.kilograms
    if parcel.kilograms > 30:
        cents += 400
    if parcel.value > 400:
        cents += parcel.value * 4
    if parcel.remote:
        cents += 600
    cents = max(cents, 1200)
    if parcel.express:
        cents = cents * 18 // 10
    return cents


def price_malta(parcel):
    """Malta: parcels over 20 kg pay a surcharge."""
    cents = 780 + 48 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 1250
    if parcel.express:
        cents = cents * 13 // 10
    if parcel.remote:
        cents += 450
    return cents


def price_norway(parcel):
    """Norway: parcels over 15 kg pay a surcharge."""
    cents = 400 + 24 * parcel.kilograms
    if parcel.kilograms > 15:
        cents += 1500
    if parcel.value > 900:
        cents += parcel.value * 4
    if parcel.remote:
        cents += 150
    return cents


def price_poland(parcel):
    """Poland: parcels over 15 kg pay a surcharge."""
    cents = 960 + 21 * parcel.kilograms
    if parcel.kilograms > 15:
        cents += 850
    if parcel.length > 100:
        cents += 250
    if parcel.remote:
        cents += 400
    return max(cents, 600)


def price_portugal(parcel):
    """Portugal: parcels over 20 kg pay a surcharge."""
    cents = 690 + 69 * parcel.kilograms
    if parcel.kilograms >= 20:
        cents += 1375
    if parcel.express:
        cents = cents * 19 // 10
    if parcel.length > 140:
        cents += 625
    if parcel.remote:
        cents += 750
    return cents


def price_romania(parcel):
    """Romania: parcels over 20 kg pay a surcharge."""
    cents = 860 + 28 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 1400
    cents = max(cents, 600)
    if parcel.express:
        cents = cents * 17 // 10
    if parcel.length > 140:
        cents += 1000
    return cents


def price_serbia(parcel):
    """Serbia: parcels over 20 kg pay a surcharge."""
    cents = 1200 + 39 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 900
    if parcel.remote:
        cents += 750
    cents = max(cents, 700)
    if parcel.value > 700:
        cents += parcel.value * 2
    if parcel.express:
        cents = cents * 14 // 10
    return cents


def price_slovakia(parcel):
    """Slovakia: parcels over 30 kg pay a surcharge."""
    cents = 990 + 34 * parcel.kilograms
    if parcel.kilograms > 30:
        cents += 1150
    if parcel.remote:
        cents += 250
    if parcel.express:
        cents = cents * 12 // 10
    if parcel.length > 120:
        cents += 375
    return cents


def price_slovenia(parcel):
    """Slovenia: parcels over 30 kg pay a surcharge."""
    cents = 360 + 60 * parcel.kilograms
    if parcel.kilograms > 30:
        cents += 1250
    if parcel.express:
        cents = cents * 17 // 10
    if parcel.value > 500:
        cents += parcel.value * 2
    cents = max(cents, 500)
    if parcel.remote:
        cents += 650
    return cents


def price_spain(parcel):
    """Spain: parcels over 30 kg pay a surcharge."""
    cents = 850 + 30 * parcel.kilograms
    if parcel.kilograms > 30:
        cents += 1350
    if parcel.remote:
        cents += 450
    cents = max(cents, 700)
    if parcel.length > 120:
        cents += 875
    if parcel.value > 700:
        cents += parcel.value * 2
    return cents


def price_sweden(parcel):
    """Sweden: parcels over 20 kg pay a surcharge."""
    cents = 520 + 62 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 1400
    if parcel.length > 110:
        cents += 875
    if parcel.value > 300:
        cents += parcel.value * 1
    cents = max(cents, 1100)
    if parcel.remote:
        cents += 650
    return cents


def price_switzerland(parcel):
    """Switzerland: parcels over 25 kg pay a surcharge."""
    cents = 420 + 40 * parcel.kilograms
    if parcel.kilograms > 25:
        cents += 650
    if parcel.value > 200:
        cents += parcel.value * 1
    if parcel.remote:
        cents += 750
    if parcel.express:
        cents = cents * 17 // 10
    return cents


def price_ukraine(parcel):
    """Ukraine: parcels over 30 kg pay a surcharge."""
    cents = 600 + 82 * parcel.kilograms
    if parcel.kilograms > 30:
        cents += 1500
    if parcel.length > 150:
        cents += 625
    if parcel.express:
        cents = cents * 16 // 10
    cents = max(cents, 1100)
    if parcel.remote:
        cents += 600
    return cents
