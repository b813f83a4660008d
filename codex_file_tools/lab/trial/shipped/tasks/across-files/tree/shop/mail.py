from .money import fmt


def subject(order):
    return f"Your order {order.number}"


def confirmation(order):
    return f"Thank you. We have charged {fmt(order.total())}."
