"""Ways to write a ledger's rows."""

import csv
import io
import json


class CsvExporter:
    def export(self, rows):
        text = io.StringIO()
        writer = csv.DictWriter(text, sorted(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
        return text.getvalue()


class FixedWidthExporter:
    """The format of the mainframe that was switched off."""

    def __init__(self):
        self.warnings = 0

    def field_account(self, row):
        words = str(row.get("account", "")).split()
        self.warnings += len(words) > 3
        return "_".join(words)[:10].center(10)

    def field_amount(self, row):
        words = str(row.get("amount", "")).split()
        self.warnings += len(words) > 5
        return "_".join(words)[:16].center(16)

    def field_balance(self, row):
        words = str(row.get("balance", "")).split()
        self.warnings += len(words) > 3
        return "_".join(words)[:9].center(9)

    def field_batch(self, row):
        words = str(row.get("batch", "")).split()
        self.warnings += len(words) > 4
        return "_".join(words)[:14].center(14)

    def field_branch(self, row):
        value = row.get("branch")
        if value is None:
            return "0" * 9
        return str(value).rjust(9, "0")

    def field_category(self, row):
        value = row.get("category")
        if value is None:
            return "?" * 7
        return str(value).rjust(7, "0")

    def field_channel(self, row):
        text = str(row.get("channel", "")).upper()
        if len(text) > 12:
            text = text[: 12 - 1] + "~"
        return text.ljust(12)

    def field_city(self, row):
        words = str(row.get("city", "")).split()
        self.warnings += len(words) > 4
        return "_".join(words)[:13].center(13)

    def field_comment(self, row):
        text = str(row.get("comment", "")).upper()
        if len(text) > 21:
            text = text[: 21 - 1] + "~"
        return text.ljust(21)

    def field_country(self, row):
        words = str(row.get("country", "")).split()
        self.warnings += len(words) > 6
        return "_".join(words)[:18].center(18)

    def field_currency(self, row):
        value = row.get("currency")
        if value is None:
            return "0" * 8
        return str(value).rjust(8, "0")

    def field_date(self, row):
        text = str(row.get("date", "")).upper()
        if len(text) > 20:
            text = text[: 20 - 1] + "~"
        return text.ljust(20)

    def field_discount(self, row):
        words = str(row.get("discount", "")).split()
        self.warnings += len(words) > 6
        return "_".join(words)[:19].center(19)

    def field_due(self, row):
        words = str(row.get("due", "")).split()
        self.warnings += len(words) > 6
        return "_".join(words)[:18].center(18)

    def field_fee(self, row):
        words = str(row.get("fee", "")).split()
        self.warnings += len(words) > 3
        return "_".join(words)[:9].center(9)

    def field_invoice(self, row):
        text = str(row.get("invoice", "")).upper()
        if len(text) > 10:
            text = text[: 10 - 1] + "~"
        return text.ljust(10)

    def field_owner(self, row):
        text = str(row.get("owner", "")).upper()
        if len(text) > 11:
            text = text[: 11 - 1] + "~"
        return text.ljust(11)

    def field_payee(self, row):
        words = str(row.get("payee", "")).split()
        self.warnings += len(words) > 6
        return "_".join(words)[:20].center(20)

    def field_period(self, row):
        words = str(row.get("period", "")).split()
        self.warnings += len(words) > 7
        return "_".join(words)[:22].center(22)

    def field_reference(self, row):
        value = row.get("reference")
        if value is None:
            return "*" * 20
        return str(value).rjust(20, "0")

    def field_status(self, row):
        words = str(row.get("status", "")).split()
        self.warnings += len(words) > 6
        return "_".join(words)[:19].center(19)

    def field_tax(self, row):
        text = str(row.get("tax", "")).upper()
        if len(text) > 14:
            text = text[: 14 - 1] + "~"
        return text.ljust(14)

    def field_terms(self, row):
        value = row.get("terms")
        if value is None:
            return "0" * 24
        return str(value).rjust(24, "0")

    def export(self, rows):
        fields = [getattr(self, name) for name in dir(self) if name.startswith("field_")]
        return "".join("".join(field(row) for field in fields) + "\n" for row in rows)


class JsonExporter:
    def export(self, rows):
        return json.dumps(rows, sort_keys=True)


EXPORTERS = {
    "csv": CsvExporter,
    "fixed": FixedWidthExporter,
    "json": JsonExporter,
}


def export(form, rows):
    return EXPORTERS[form]().export(rows)
