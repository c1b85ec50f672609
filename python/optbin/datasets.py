"""Made-up data to try the library on."""

from __future__ import annotations

import numpy as np
import polars as pl

__all__ = ["make_credit"]

# Each level's share of loans, and what it adds to the log-odds of default.
_HOUSING = {
    "mortgage": (0.42, -0.2),
    "rent": (0.38, 0.25),
    "own": (0.14, -0.35),
    "family": (0.06, 0.4),
}
_PURPOSE = {
    "debt consolidation": (0.36, 0.1),
    "car": (0.22, -0.3),
    "home improvement": (0.16, -0.2),
    "appliances": (0.1, 0.0),
    "medical": (0.07, 0.3),
    "small business": (0.06, 0.7),
    "education": (0.02, 0.1),
    "wedding": (0.007, -0.1),
    "moving": (0.0025, 0.3),
    "boat": (0.0005, 0.0),
}


def make_credit(n: int = 10_000, seed: int = 0) -> pl.DataFrame:
    """A table of `n` loans over 24 months, of which about one in eleven defaults.

    | column | worth knowing |
    |---|---|
    | `application_date`, `month` | a date, and the first day of its month |
    | `age` | U-shaped: the young and the old default more |
    | `income` | long-tailed, and missing more often for risky loans |
    | `bureau_score` | -999 where there is no credit file |
    | `utilisation` | a share, heavy at 0 |
    | `months_since_late` | -1 for never late, -2 for unknown |
    | `loan_amount`, `term`, `inquiries` | whole numbers |
    | `housing`, `purpose` | text, with missing values and rare levels |
    | `prior_default` | a rare flag |
    | `noise`, `branch` | no effect |
    | `default` | the target: 1 is a default |
    """
    if n < 1:
        raise ValueError(f"`n` ({n}) must be at least 1")
    random = np.random.default_rng(seed)

    def levels(table: dict[str, tuple[float, float]]) -> tuple[pl.Series, np.ndarray]:
        shares, effects = np.array(list(table.values())).T
        drawn = random.choice(len(table), size=n, p=shares)
        return pl.Series(list(table)).gather(drawn), effects[drawn]

    strain = random.normal(size=n)
    age = np.minimum(18 + random.gamma(3.2, 7.5, n), 85).astype(np.int64)
    income = np.round(np.exp(10.6 - 0.1 * strain + 0.55 * random.normal(size=n)), -2)
    no_income = random.random(n) < 0.06 + 0.03 * (strain > 0.5)
    score = np.clip(680 - 45 * strain + 40 * random.normal(size=n), 300, 850).astype(np.int64)
    no_file = random.random(n) < 0.04
    utilisation = np.round(np.clip(0.35 + 0.12 * strain + 0.28 * random.normal(size=n), 0, 1.2), 3)
    late = np.minimum(random.exponential(22, n), 84).astype(np.int64)
    late = np.where(random.random(n) < 0.55 - 0.1 * np.tanh(strain), -1, late)
    late = np.where(random.random(n) < 0.03, -2, late)
    amount = np.round(income**0.6 * np.exp(2.8 + 0.5 * random.normal(size=n)), -2).astype(np.int64)
    term = random.choice([12, 24, 36, 48, 60], size=n, p=[0.1, 0.2, 0.4, 0.12, 0.18])
    inquiries = random.poisson(np.exp(0.1 + 0.3 * strain))
    housing, housing_effect = levels(_HOUSING)
    purpose, purpose_effect = levels(_PURPOSE)
    prior_default = random.random(n) < 0.015 + 0.02 * (strain > 1)
    log_odds = (
        -3.0
        + 0.0014 * np.minimum((age - 45) ** 2, 750)
        + np.where(no_income, 0.45, -0.5 * (np.log(income) - 10.6))
        + np.where(no_file, 0.7, (680 - score) / 110)
        + 1.0 * (utilisation - 0.35)
        + np.where(late >= 0, 0.9 * np.exp(-np.abs(late) / 18), np.where(late == -1, -0.2, 0.2))
        + 0.25 * np.log(amount / 10_000)
        + 0.012 * (term - 36)
        + 0.12 * inquiries
        + housing_effect
        + purpose_effect
        + 1.2 * prior_default
        - 0.25
    )
    dates = pl.Series(np.datetime64("2024-01-01") + np.sort(random.integers(0, 731, n)))
    return pl.DataFrame(
        {
            "application_date": dates,
            "month": dates.dt.month_start(),
            "age": age,
            "income": pl.Series(np.where(no_income, np.nan, income), nan_to_null=True),
            "bureau_score": np.where(no_file, -999, score),
            "utilisation": utilisation,
            "months_since_late": late,
            "loan_amount": amount,
            "term": term,
            "inquiries": inquiries,
            "housing": housing.set(pl.Series(random.random(n) < 0.03), None),
            "purpose": purpose,
            "prior_default": prior_default,
            "noise": random.normal(size=n),
            "branch": pl.Series([f"B{k:02}" for k in range(1, 13)]).gather(
                random.integers(0, 12, n)
            ),
            "default": (random.random(n) < 1 / (1 + np.exp(-log_odds))).astype(np.int8),
        }
    )
