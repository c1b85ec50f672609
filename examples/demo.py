"""Bin every column of a made-up loan table."""

import time

import optbin

loans = optbin.datasets.make_credit(200_000, seed=0)
codes = {"bureau_score": [-999], "months_since_late": [-1, -2]}

start = time.perf_counter()
model = optbin.obwoe(loans, "default", special_values=codes)
elapsed = time.perf_counter() - start

print(model, model["age"], model["bureau_score"], model["purpose"], sep="\n\n")
print(f"\nBinned {len(model)} columns of {len(loans):,} rows in {1000 * elapsed:.0f} ms.")
