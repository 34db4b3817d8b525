"""Writes what `tiers advise` reads. A site is (pages, loads), or (pages, loads, start, end)."""
import json
import subprocess

PAGE = 4096
TABLES = ["--loads", "loads.csv", "--sizes", "sizes.csv"]


def tiers(pages):
    with open("tiers.csv", "w") as out:
        print(f"FAST,1,1,{PAGE * pages},posix\nSLOW,2,10,8T,numa", file=out)


def tables(*ranks):
    """Site i is called s.c:i."""
    labels = [f"object [s.c:{i}]" for i in range(len(ranks[0]))]
    for name, column, unit in (("sizes.csv", 0, PAGE), ("loads.csv", 1, 1)):
        rows = {f"THREAD 1.{i}.1": [site[column] * unit for site in rank]
                for i, rank in enumerate(ranks, 1)}
        rows["Total"] = [sum(values) for values in zip(*rows.values())]
        rows["Average"] = [total / len(ranks) for total in rows["Total"]]
        with open(name, "w") as out:
            for label, values in {"": labels, **rows}.items():
                print(label, *values, "", sep="\t", file=out)
    with open("allocs.json", "w") as out:
        json.dump({"version": 1, "objects": dict(enumerate(labels)),
                   "fields": "app proc func alloc_time free_time bytes obj_id".split(),
                   "allocs": [[1, proc, 0, *site[2:], PAGE * site[0], i]
                              for proc, rank in enumerate(ranks, 1)
                              for i, site in enumerate(rank) if site[2:]]}, out)


def advise(*options):
    """The numbers of the tables' sites in the fast tier, and the report."""
    done = subprocess.run(["dsoforge", "tiers", "advise", "--mem-config", "tiers.csv", *TABLES,
                           *options], check=True, capture_output=True, text=True)
    return [int(line[4:].split()[0]) for line in done.stdout.splitlines()
            if line.endswith("@ posix")], done.stderr
