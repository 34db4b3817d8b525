"""Judge a profile or a placement by the ground truth in a --heap set's manifest.

    truth.py sites SET PROFILE           fails unless each rank found every site, at its exact size
    truth.py saving SET TIERS PLACEMENT  prints the placement's share of the best possible saving

The best is the linear relaxation, by SciPy, so no placement at all can do better.
"""
import glob
import json
import os
import sys

import numpy
import scipy.optimize

command, folder, *files = sys.argv[1:]
with open(f"{folder}/dsoforge.json") as manifest:
    truth = {(os.path.realpath(f"{folder}/{entry['library']}"), entry["offset"]): entry
             for entry in json.load(manifest)["heap"]}


def check_sites(profile):
    found = {}
    for site in profile["sites"]:
        library, offset = site["stack"][0]
        found.setdefault((profile["libraries"][library]["path"], offset), []).append(site)
    for place, entry in truth.items():
        sizes = [(site["size"], site["largest"], site["allocations"], len(site["lifetimes"]))
                 for site in found.get(place, [])]
        assert sizes == [(entry["size"], entry["size"], 1, 1)], (entry, sizes)
    births = [(entry["born"], found[place][0]["lifetimes"][0][0]) for place, entry in truth.items()]
    assert sorted(births) == sorted(births, key=lambda birth: birth[1])
    print(f"rank {profile['rank']}: {len(truth)} sites")


def places_in_fast_tier(placement):
    with open(placement) as text:
        fast = text.read().split("# Memory configuration for")[1]
    frames = (line.split(" @ ")[0].split(" > ")[0] for line in fast.splitlines() if " @ " in line)
    return {(path, int(offset, 16)) for path, offset in (frame.split("!") for frame in frames)}


def saving(tiers, placement):
    with open(tiers) as text:
        fast, slow = (line.strip().split(",") for line in text)
    room = int(fast[3][:-1]) << 10 * "BKMG".index(fast[3][-1])
    load, store = (float(slow[i]) - float(fast[i]) for i in (1, 2))
    values = numpy.array([load * each["loads"] + store * each["stores"] for each in truth.values()])
    # What is alive peaks at a birth.
    steps = sorted({each["born"] for each in truth.values()})
    alive = numpy.array([[each["size"] * (each["born"] <= step <= each["freed"])
                          for each in truth.values()] for step in steps])
    best = -scipy.optimize.linprog(-values, alive, [room] * len(steps), bounds=(0, 1)).fun
    in_fast_tier = places_in_fast_tier(placement)
    chosen = numpy.array([place in in_fast_tier for place in truth])
    assert max(alive @ chosen) <= room, "the fast tier is over capacity"
    print(f"{values @ chosen / best:.3f}")


if command == "sites":
    for name in sorted(glob.glob(f"{files[0]}/*.json")):
        with open(name) as file:
            check_sites(json.load(file))
else:
    saving(*files)
