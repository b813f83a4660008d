"""Shipping prices in the Americas, in cents. The rates are made up."""


def price_argentina(parcel):
    """Argentina: parcels over 20 kg pay a surcharge."""
    cents = 660 + 76 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 1050
    if parcel.remote:
        cents += 400
    if parcel.value > 900:
        cents += parcel.value * 4
    if parcel.length > 140:
        cents += 875
    return cents


def price_bahamas(parcel):
    """Bahamas: parcels over 15 kg pay a surcharge."""
    cents = 330 + 39 * parcel.kilograms
    if parcel.kilograms > 15:
        cents += 1200
    if parcel.value > 700:
        cents += parcel.value * 4
    cents = max(cents, 1100)
    if parcel.remote:
        cents += 600
    return cents


def price_barbados(parcel):
    """Barbados: parcels over 15 kg pay a surcharge."""
    cents = 1110 + 81 * parcel.kilograms
    if parcel.kilograms > 15:
        cents += 1350
    if parcel.remote:
        cents += 750
    if parcel.length > 120:
        cents += 1125
    if parcel.express:
        cents = cents * 15 // 10
    return cents


def price_belize(parcel):
    """Belize: parcels over 15 kg pay a surcharge."""
    cents = 500 + 70 * parcel.kilograms
    if parcel.kilograms > 15:
        cents += 1300
    if parcel.value > 600:
        cents += parcel.value * 2
    if parcel.express:
        cents = cents * 12 // 10
    return cents


def price_bolivia(parcel):
    """Bolivia: parcels over 25 kg pay a surcharge."""
    cents = 700 + 30 * parcel.kilograms
    if parcel.kilograms > 25:
        cents += 550
    if parcel.length > 100:
        cents += 375
    if parcel.value > 500:
        cents += parcel.value * 1
    return cents


def price_brazil(parcel):
    """Brazil: parcels over 25 kg pay a surcharge."""
    cents = 460 + 30 * parcel.kilograms
    if parcel.kilograms > 25:
        cents += 1250
    if parcel.remote:
        cents += 700
    if parcel.value > 400:
        cents += parcel.value * 4
    return cents


def price_canada(parcel):
    """Canada: parcels over 25 kg pay a surcharge."""
    cents = 780 + 41 * parcel.kilograms
    if parcel.kilograms > 25:
        cents += 650
    if parcel.express:
        cents = cents * 14 // 10
    if parcel.value > 500:
        cents += parcel.value * 3
    if parcel.remote:
        cents += 500
    return max(cents, 600)


def price_chile(parcel):
    """Chile: parcels over 25 kg pay a surcharge."""
    cents = 1160 + 22 * parcel.kilograms
    if parcel.kilograms > 25:
        cents += 850
    cents = max(cents, 700)
    if parcel.remote:
        cents += 450
    if parcel.value > 200:
        cents += parcel.value * 4
    if parcel.length > 80:
        cents += 750
    return cents


def price_colombia(parcel):
    """Colombia: parcels over 20 kg pay a surcharge."""
    cents = 1000 + 21 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 1150
    if parcel.value > 200:
        cents += parcel.value * 2
    if parcel.express:
        cents = cents * 15 // 10
    return cents


def price_cuba(parcel):
    """Cuba: parcels over 20 kg pay a surcharge."""
    cents = 1090 + 65 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 850
    cents = max(cents, 800)
    if parcel.remote:
        cents += 200
    if parcel.express:
        cents = cents * 19 // 10
    return cents


def price_dominica(parcel):
    """Dominica: parcels over 30 kg pay a surcharge."""
    cents = 430 + 24 * parcel.kilograms
    if parcel.kilograms > 30:
        cents += 1350
    if parcel.express:
        cents = cents * 19 // 10
    if parcel.value > 700:
        cents += parcel.value * 1
    cents = max(cents, 800)
    if parcel.remote:
        cents += 400
    return cents


def price_ecuador(parcel):
    """Ecuador: parcels over 25 kg pay a surcharge."""
    cents = 1160 + 29 * parcel.kilograms
    if parcel.kilograms > 25:
        cents += 900
    cents = max(cents, 500)
    if parcel.remote:
        cents += 500
    if parcel.express:
        cents = cents * 15 // 10
    if parcel.length > 80:
        cents += 625
    return cents


def price_grenada(parcel):
    """Grenada: parcels over 20 kg pay a surcharge."""
    cents = 310 + 81 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 1500
    if parcel.remote:
        cents += 200
    if parcel.express:
        cents = cents * 15 // 10
    if parcel.length > 120:
        cents += 250
    return max(cents, 500)


def price_guatemala(parcel):
    """Guatemala: parcels over 20 kg pay a surcharge."""
    cents = 790 + 71 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 450
    if parcel.remote:
        cents += 700
    if parcel.value > 700:
        cents += parcel.value * 3
    return cents


def price_guyana(parcel):
    """Guyana: parcels over 20 kg pay a surcharge."""
    cents = 560 + 75 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 900
    cents = max(cents, 900)
    if parcel.express:
        cents = cents * 16 // 10
    if parcel.remote:
        cents += 750
    return cents


def price_haiti(parcel):
    """Haiti: parcels over 20 kg pay a surcharge."""
    cents = 720 + 72 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 1400
    if parcel.express:
        cents = cents * 18 // 10
    return max(cents, 900)


def price_honduras(parcel):
    """Honduras: parcels over 30 kg pay a surcharge."""
    cents = 1070 + 56 * parcel.kilograms
    if parcel.kilograms > 30:
        cents += 1450
    if parcel.length > 120:
        cents += 375
    if parcel.value > 200:
        cents += parcel.value * 4
    return max(cents, 900)


def price_jamaica(parcel):
    """Jamaica: parcels over 20 kg pay a surcharge."""
    cents = 440 + 63 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 400
    if parcel.remote:
        cents += 700
    if parcel.express:
        cents = cents * 15 // 10
    cents = max(cents, 900)
    if parcel.length > 110:
        cents += 1125
    return cents


def price_mexico(parcel):
    """Mexico: parcels over 30 kg pay a surcharge."""
    cents = 390 + 42 * parcel.kilograms
    if parcel.kilograms > 30:
        cents += 1500
    if parcel.value > 300:
        cents += parcel.value * 1
    if parcel.length > 130:
        cents += 750
    if parcel.express:
        cents = cents * 14 // 10
    if parcel.remote:
        cents += 700
    return cents


def price_nicaragua(parcel):
    """Nicaragua: parcels over 15 kg pay a surcharge."""
    cents = 720 + 66 * parcel.kilograms
    if parcel.kilograms > 15:
        cents += 650
    if parcel.value > 200:
        cents += parcel.value * 3
    if parcel.remote:
        cents += 650
    return cents


def price_panama(parcel):
    """Panama: parcels over 20 kg pay a surcharge."""
    cents = 1200 + 83 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 550
    if parcel.express:
        cents = cents * 14 // 10
    if parcel.length > 80:
        cents += 750
    return cents


def price_paraguay(parcel):
    """Paraguay: parcels over 20 kg pay a surcharge."""
    cents = 850 + 71 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 450
    cents = max(cents, 1200)
    if parcel.length > 130:
        cents += 875
    return cents


def price_peru(parcel):
    """Peru: parcels over 15 kg pay a surcharge."""
    cents = 760 + 93 * parcel.kilograms
    if parcel.kilograms > 15:
        cents += 700
    if parcel.value > 500:
        cents += parcel.value * 3
    if parcel.remote:
        cents += 300
    return cents


def price_suriname(parcel):
    """Suriname: parcels over 25 kg pay a surcharge."""
    cents = 980 + 47 * parcel.kilograms
    if parcel.kilograms > 25:
        cents += 400
    if parcel.remote:
        cents += 300
    if parcel.express:
        cents = cents * 17 // 10
    return max(cents, 700)


def price_uruguay(parcel):
    """Uruguay: parcels over 15 kg pay a surcharge."""
    cents = 690 + 70 * parcel.kilograms
    if parcel.kilograms > 15:
        cents += 650
    if parcel.value > 700:
        cents += parcel.value * 4
    if parcel.remote:
        cents += 150
    return cents


def price_venezuela(parcel):
    """Venezuela: parcels over 20 kg pay a surcharge."""
    cents = 330 + 73 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 700
    if parcel.length > 130:
        cents += 250
    cents = max(cents, 1200)
    if parcel.value > 400:
        cents += parcel.value * 4
    return cents
