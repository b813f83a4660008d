from .money import fmt


def heading(order):
    return f"Invoice {order.number:06}"


def invoice(order):
    lines = [heading(order)]
    for name, cents, count in order.items:
        lines.append(f"{count} x {name}: {fmt(cents * count)}")
    lines.append(f"Total: {fmt(order.total())}")
    return lines
