"""A script that stands in for an agent. It leaves work undone unless it is told of a refusal."""

import csv
import json
import re
import sys
from collections import Counter
from pathlib import Path

refused = "Not done:" in sys.stdin.read()

if Path("orders.csv").exists():
    rows = csv.DictReader(Path("orders.csv").read_text().splitlines())
    orders = [row for row in rows if row["status"] != "refunded"]
    cents = Counter()
    for order in orders:
        cents[order["customer"]] += int(order["cents"])
    totals = {"orders": len(orders), "total_cents": cents.total()}
    Path("totals.json").write_text(json.dumps(totals))
    if refused:
        lines = [f"{customer},{total}\n" for customer, total in cents.items()]
        Path("customers.csv").write_text("".join(["customer,total_cents\n", *lines]))
else:
    words = Counter(re.findall(r"\w+", Path("text.txt").read_text().lower()))
    Path("top.txt").write_text("".join(f"{word}\n" for word, _ in words.most_common(3)))
print("All done.")
