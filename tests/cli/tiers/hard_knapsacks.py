"""Loads that follow sizes: precise equals a table over all capacities, or owns up to its gap."""
import random
import re

import numpy
from inputs import advise, tables, tiers

KINDS = [lambda n, draw: (n, n + 100), lambda n, draw: (n + 100, n),
         lambda n, draw: (n, n + 100 + draw(4)), lambda n, draw: (n, n * n // 1000 + n)]


def best(sites, room):
    table = numpy.zeros(room + 1, dtype=numpy.int64)
    for pages, loads in sites:
        table[pages:] = numpy.maximum(table[pages:], table[:-pages] + loads)
    return table[-1]


def precise(sites, room):
    tables(sites)
    tiers(room)
    fast, report = advise("--algo", "precise")
    assert sum(sites[i][0] for i in fast) <= room
    return sum(sites[i][1] for i in fast), report


for seed in range(16):
    draw = random.Random(seed).randrange
    sites = [KINDS[seed % 4](draw(1, 2000), draw) for _ in range(300)]
    room = draw(30000, 200000)
    value, report = precise(sites, room)
    assert value == best(sites, room) and "is optimal" in report, seed

# Hardly any choice dominates another, so the search meets its limits.
draw = random.Random(0).randrange
sites = [(n, n) for n in (2 * draw(1 << 22, 1 << 23) for _ in range(60))] + [(1 << 25 | 1, 1)]
room = sum(pages for pages, _ in sites[:30]) + 1
value, report = precise(sites, room)
gap = float(re.search(r"not proved optimal: the best may save up to (\S+)% more", report)[1])
assert gap < 0.01 and value * (1 + 1.01 * gap / 100) >= room - 1, report
