from shop import money
from shop.invoice import invoice
from shop.mail import confirmation
from shop.orders import Order
from shop.refunds import refund

order = Order(7, "EUR ")
order.add("lamp", 61_050, 2)
assert not hasattr(money, "fmt")
assert money.format_price(5, "$") == "$0.05"
assert invoice(order)[1:] == ["2 x lamp: EUR 1,221.00", "Total: EUR 1,221.00"]
assert confirmation(order).endswith("EUR 1,221.00.")
assert refund(order, 150) == "Order 7: -EUR 1.50"
