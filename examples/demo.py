"""From a made-up loan table to bins, a scorecard, its report and its SQL."""

import time
from datetime import date
from pathlib import Path

import optbin
import polars as pl

loans = optbin.datasets.make_credit(200_000, seed=0)
is_recent = pl.col("application_date") >= date(2025, 7, 1)
train, recent = loans.filter(~is_recent), loans.filter(is_recent)
codes = {"bureau_score": [-999], "months_since_late": [-1, -2]}

start = time.perf_counter()
model = optbin.obwoe(train, "default", special_values=codes)
elapsed = time.perf_counter() - start

print(model, model["age"], model["bureau_score"], model["purpose"], sep="\n\n")
print(f"\nBinned {len(model)} columns of {len(train):,} rows in {1000 * elapsed:.0f} ms.")

model = model.rebin("age", train, [25, 35, 55, 65], reason="bands that branch staff know")
screened = model.select(train, recent, min_iv=None)
card = optbin.scorecard(screened.model, train, method="joint", whole_points=True)
print(f"\n{card}\n\n{card.validate({'recent': recent})}")

out = Path("out")
out.mkdir(exist_ok=True)
card.save(out / "scorecard.json")
(out / "scorecard.sql").write_text(card.to_sql("postgres", "loans"))
for name in ("scorecard.xlsx", "scorecard.html"):
    card.report(out / name, {"recent": recent}, title="Loan default scorecard")
print(f"\nThe card, its SQL and its workbook are in {out}/. Open {out / 'scorecard.html'}.")
