"""Seeded lifetimes on two ranks: the bandwidth pass does what it reports, within the capacity."""
import random
import re

from inputs import advise, tables, tiers

END = 100


def peak(ranks, chosen, amount):
    return sum(max(sum(amount(i) for i in chosen if rank[i][2] <= t < rank[i][3])
                   for t in range(END)) for rank in ranks)


eased = 0
for seed in range(20):
    draw = random.Random(seed).randrange
    sites = [(draw(1, 9), draw(500, 1000)) for _ in range(40)]
    # Each rank has a clock of its own. The first site spans both.
    ranks = [[(*site, *((start := draw(60), start + draw(1, 40)) if i else (0, END)))
              for i, site in enumerate(sites)] for _ in range(2)]
    tables(*ranks)
    tiers(40)
    demands = []
    for options in (["--disable-bw-aware"], []):
        fast, report = advise("--allocs-info", "allocs.json", *options)
        assert peak(ranks, fast, lambda i: sites[i][0]) <= 40, seed
        demands.append(peak(ranks, set(range(len(sites))) - set(fast),
                            lambda i: sites[i][1] / sum(r[i][3] - r[i][2] for r in ranks)))
    claim = re.search(r"outside FAST by (\d+)%", report)
    assert abs(100 * (1 - demands[1] / demands[0]) - int(claim[1] if claim else 0)) <= 0.51, seed
    eased += bool(claim)
assert eased >= 5, eased
