"""Seeded profiles: no tier is ever over capacity, and precise equals brute force."""
import itertools
import json
import random
import subprocess

COSTS = [(1, 1), (3, 2), (5, 10)]


def peak(sites):
    return max(sum(pages for pages, start, end, _, _ in sites if start <= t < end)
               for t in range(12))


def cost(sites, tiers, room):
    if any(peak([s for s, t in zip(sites, tiers) if t == i]) > n for i, n in enumerate(room)):
        return float("inf")
    return sum(s[3] * COSTS[t][0] + s[4] * COSTS[t][1] for s, t in zip(sites, tiers))


def advise(*options):
    text = subprocess.run(["dsoforge", "tiers", "advise", "p.json", "--mem-config", "t.csv",
                           *options], check=True, capture_output=True, text=True).stdout
    return [int(line[-1]) for line in sorted(text.splitlines()) if " @ " in line]


for seed in range(60):
    draw = random.Random(seed).randrange
    room = [draw(60) for _ in range(1 + (seed % 3 == 0))] + [1000]
    # Even seeds have all alive at once.
    sites = [(draw(1, 20), *((draw(6), draw(6, 12)) if seed % 4 == 1 else
                             (t := draw(9), t + draw(1, 4)) if seed % 2 else (0, 9)),
              draw(1000), draw(1000)) for _ in range(9 if len(room) == 2 else 6)]
    with open("t.csv", "w") as out:
        for i, pages in enumerate(room):
            print(f"T{i},{COSTS[i][0]},{COSTS[i][1]},{4 * pages}K,a{i}", file=out)
    with open("p.json", "w") as out:
        json.dump({"format": "dsoforge-profile", "format_version": 1,
                   "libraries": [{"path": "/app"}],
                   "sites": [{"stack": [[0, i]], "size": 4096 * n, "loads": loads,
                              "stores": stores, "lifetimes": [[start, end, 4096 * n]]}
                             for i, (n, start, end, loads, stores) in enumerate(sites)]}, out)
    best = min(cost(sites, tiers, room)
               for tiers in itertools.product(range(len(room)), repeat=len(sites)))
    assert cost(sites, advise("--algo", "precise", "--disable-bw-aware"), room) == best, seed
    for options in ([], ["--algo", "precise"], ["--worst"]):
        assert best <= cost(sites, advise(*options), room) < float("inf"), seed
