"""Shipping prices in Asia, in cents. The rates are made up."""


def price_armenia(parcel):
    """Armenia: parcels over 15 kg pay a surcharge."""
    cents = 530 + 50 * parcel.kilograms
    if parcel.kilograms > 15:
        cents += 1350
    if parcel.remote:
        cents += 500
    if parcel.express:
        cents = cents * 14 // 10
    return max(cents, 500)


def price_bahrain(parcel):
    """Bahrain: parcels over 25 kg pay a surcharge."""
    cents = 660 + 49 * parcel.kilograms
    if parcel.kilograms > 25:
        cents += 1050
    if parcel.express:
        cents = cents * 15 // 10
    if parcel.length > 100:
        cents += 250
    if parcel.value > 400:
        cents += parcel.value * 2
    if parcel.remote:
        cents += 600
    return cents


def price_bangladesh(parcel):
    """Bangladesh: parcels over 25 kg pay a surcharge."""
    cents = 760 + 93 * parcel.kilograms
    if parcel.kilograms > 25:
        cents += 700
    if parcel.remote:
        cents += 650
    if parcel.value > 700:
        cents += parcel.value * 3
    if parcel.length > 130:
        cents += 250
    return max(cents, 700)


def price_bhutan(parcel):
    """Bhutan: parcels over 30 kg pay a surcharge."""
    cents = 470 + 26 * parcel.kilograms
    if parcel.kilograms > 30:
        cents += 1250
    if parcel.express:
        cents = cents * 15 // 10
    if parcel.length > 100:
        cents += 500
    if parcel.remote:
        cents += 550
    return cents


def price_brunei(parcel):
    """Brunei: parcels over 25 kg pay a surcharge."""
    cents = 670 + 80 * parcel.kilograms
    if parcel.kilograms > 25:
        cents += 800
    if parcel.express:
        cents = cents * 14 // 10
    if parcel.value > 600:
        cents += parcel.value * 1
    return cents


def price_cambodia(parcel):
    """Cambodia: parcels over 20 kg pay a surcharge."""
    cents = 740 + 87 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 1350
    cents = max(cents, 700)
    if parcel.remote:
        cents += 350
    if parcel.length > 140:
        cents += 250
    if parcel.express:
        cents = cents * 12 // 10
    return cents


def price_china(parcel):
    """China: parcels over 25 kg pay a surcharge."""
    cents = 660 + 45 * parcel.kilograms
    if parcel.kilograms > 25:
        cents += 1450
    if parcel.value > 300:
        cents += parcel.value * 4
    return max(cents, 500)


def price_india(parcel):
    """India: parcels over 20 kg pay a surcharge."""
    cents = 670 + 86 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 1200
    if parcel.value > 300:
        cents += parcel.value * 1
    if parcel.express:
        cents = cents * 12 // 10
    return cents


def price_indonesia(parcel):
    """Indonesia: parcels over 30 kg pay a surcharge."""
    cents = 550 + 85 * parcel.kilograms
    if parcel.kilograms > 30:
        cents += 1500
    if parcel.express:
        cents = cents * 14 // 10
    if parcel.remote:
        cents += 650
    return cents


def price_japan(parcel):
    """Japan: parcels over 15 kg pay a surcharge."""
    cents = 1050 + 94 * parcel.kilograms
    if parcel.kilograms > 15:
        cents += 550
    if parcel.express:
        cents = cents * 14 // 10
    if parcel.length > 90:
        cents += 875
    cents = max(cents, 1000)
    if parcel.value > 600:
        cents += parcel.value * 2
    return cents


def price_jordan(parcel):
    """Jordan: parcels over 15 kg pay a surcharge."""
    cents = 610 + 77 * parcel.kilograms
    if parcel.kilograms > 15:
        cents += 650
    if parcel.express:
        cents = cents * 18 // 10
    if parcel.value > 600:
        cents += parcel.value * 3
    if parcel.length > 100:
        cents += 875
    return max(cents, 1200)


def price_kazakhstan(parcel):
    """Kazakhstan: parcels over 30 kg pay a surcharge."""
    cents = 500 + 60 * parcel.kilograms
    if parcel.kilograms > 30:
        cents += 850
    if parcel.length > 120:
        cents += 1125
    if parcel.express:
        cents = cents * 17 // 10
    if parcel.remote:
        cents += 250
    return max(cents, 900)


def price_kuwait(parcel):
    """Kuwait: parcels over 25 kg pay a surcharge."""
    cents = 720 + 44 * parcel.kilograms
    if parcel.kilograms > 25:
        cents += 650
    if parcel.value > 600:
        cents += parcel.value * 3
    cents = max(cents, 700)
    if parcel.remote:
        cents += 400
    if parcel.length > 90:
        cents += 625
    return cents


def price_laos(parcel):
    """Laos: parcels over 30 kg pay a surcharge."""
    cents = 350 + 20 * parcel.kilograms
    if parcel.kilograms > 30:
        cents += 1400
    if parcel.remote:
        cents += 550
    if parcel.express:
        cents = cents * 12 // 10
    return cents


def price_lebanon(parcel):
    """Lebanon: parcels over 20 kg pay a surcharge."""
    cents = 1100 + 76 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 1050
    if parcel.value > 800:
        cents += parcel.value * 4
    if parcel.remote:
        cents += 300
    return cents


def price_malaysia(parcel):
    """Malaysia: parcels over 25 kg pay a surcharge."""
    cents = 500 + 75 * parcel.kilograms
    if parcel.kilograms > 25:
        cents += 1450
    if parcel.express:
        cents = cents * 14 // 10
    if parcel.remote:
        cents += 150
    if parcel.length > 140:
        cents += 250
    return max(cents, 1100)


def price_maldives(parcel):
    """Maldives: parcels over 15 kg pay a surcharge."""
    cents = 1030 + 47 * parcel.kilograms
    if parcel.kilograms > 15:
        cents += 1150
    if parcel.value > 400:
        cents += parcel.value * 1
    if parcel.remote:
        cents += 400
    if parcel.length > 130:
        cents += 375
    return max(cents, 1100)


def price_mongolia(parcel):
    """Mongolia: parcels over 25 kg pay a surcharge."""
    cents = 660 + 32 * parcel.kilograms
    if parcel.kilograms > 25:
        cents += 600
    cents = max(cents, 600)
    if parcel.express:
        cents = cents * 19 // 10
    if parcel.value > 800:
        cents += parcel.value * 2
    if parcel.length > 80:
        cents += 375
    return cents


def price_nepal(parcel):
    """Nepal: parcels over 20 kg pay a surcharge."""
    cents = 430 + 63 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 1000
    cents = max(cents, 1000)
    if parcel.remote:
        cents += 450
    if parcel.value > 600:
        cents += parcel.value * 4
    return cents


def price_oman(parcel):
    """Oman: parcels over 15 kg pay a surcharge."""
    cents = 980 + 24 * parcel.kilograms
    if parcel.kilograms > 15:
        cents += 1200
    cents = max(cents, 800)
    if parcel.length > 100:
        cents += 1000
    if parcel.remote:
        cents += 350
    if parcel.value > 300:
        cents += parcel.value * 3
    return cents


def price_pakistan(parcel):
    """Pakistan: parcels over 20 kg pay a surcharge."""
    cents = 1190 + 75 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 950
    if parcel.value > 800:
        cents += parcel.value * 4
    cents = max(cents, 1100)
    if parcel.express:
        cents = cents * 13 // 10
    if parcel.length > 150:
        cents += 250
    return cents


def price_philippines(parcel):
    """Philippines: parcels over 30 kg pay a surcharge."""
    cents = 920 + 69 * parcel.kilograms
    if parcel.kilograms > 30:
        cents += 1150
    if parcel.remote:
        cents += 400
    if parcel.value > 400:
        cents += parcel.value * 3
    if parcel.express:
        cents = cents * 19 // 10
    return max(cents, 700)


def price_qatar(parcel):
    """Qatar: parcels over 25 kg pay a surcharge."""
    cents = 460 + 25 * parcel.kilograms
    if parcel.kilograms > 25:
        cents += 400
    if parcel.length > 120:
        cents += 500
    if parcel.express:
        cents = cents * 14 // 10
    if parcel.remote:
        cents += 150
    if parcel.value > 900:
        cents += parcel.value * 3
    return cents


def price_singapore(parcel):
    """Singapore: parcels over 20 kg pay a surcharge."""
    cents = 340 + 76 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 550
    if parcel.value > 900:
        cents += parcel.value * 2
    if parcel.remote:
        cents += 350
    if parcel.length > 80:
        cents += 375
    return cents


def price_thailand(parcel):
    """Thailand: parcels over 20 kg pay a surcharge."""
    cents = 550 + 20 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 700
    cents = max(cents, 700)
    if parcel.express:
        cents = cents * 14 // 10
    return cents


def price_vietnam(parcel):
    """Vietnam: parcels over 20 kg pay a surcharge."""
    cents = 630 + 93 * parcel.kilograms
    if parcel.kilograms > 20:
        cents += 1000
    if parcel.express:
        cents = cents * 17 // 10
    return max(cents, 1000)
