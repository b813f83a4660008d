from .money import fmt


def refund(order, cents):
    if cents > order.total():
        raise ValueError("a refund cannot exceed the order")
    return f"Order {order.number}: {fmt(-cents)}"
