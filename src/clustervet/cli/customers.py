"""A made-up table of customers, for the demo."""

import csv
import io

import numpy as np

_KINDS = {  # share; mean age, income, visits a month and basket; chances of web, app and shop
    "student": (0.22, (22, 15_000, 10.0, 14), (0.2, 0.7, 0.1)),
    "family": (0.38, (40, 54_000, 6.0, 98), (0.35, 0.2, 0.45)),
    "professional": (0.22, (36, 96_000, 13.5, 44), (0.55, 0.35, 0.1)),
    "retired": (0.18, (70, 31_000, 4.0, 40), (0.15, 0.05, 0.8)),
}
_CHANNELS, _REGIONS = ("web", "app", "shop"), ("north", "south", "east", "west")
_HEADER = "customer_id,age,income,visits,basket,channel,region,known_class,segment"


def customers(rows: int, seed: int) -> str:
    """CSV text. Its `segment` has two faults to find: it cuts the families in two, and mislabels a few rows."""
    rng, text = np.random.default_rng(seed), io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_HEADER.split(","))
    for row, kind in enumerate(rng.choice(list(_KINDS), rows, p=[kind[0] for kind in _KINDS.values()])):
        _, means, channels = _KINDS[kind]
        spreads = np.array([1.5, 2500, 0.6, 2]) + np.multiply(means, [0.05, 0.08, 0.05, 0.08])
        age, income, visits, basket = np.maximum(rng.normal(means, spreads), [18, 4000, 0.5, 3])
        segment = {"student": "A", "family": "BC"[int(basket > 98)], "professional": "D", "retired": "E"}[
            kind
        ]
        if row % 200 == 41:
            segment = "A" if segment == "E" else "E"
        numbers = f"{age:.0f}", f"{round(income, -2):.0f}", f"{visits:.1f}", f"{basket:.2f}"
        channel, region = rng.choice(_CHANNELS, p=channels), rng.choice(_REGIONS)
        writer.writerow([f"C{10_001 + row}", *numbers, channel, region, kind, segment])
    return text.getvalue()
