from dataclasses import dataclass, field


@dataclass
class Order:
    number: int
    currency: str
    items: list = field(default_factory=list)

    def add(self, name, cents, count=1):
        self.items.append((name, cents, count))

    def total(self):
        return sum(cents * count for _, cents, count in self.items)
