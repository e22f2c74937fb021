"""Write the made-up tables of the guides into the current folder. Nobody in them exists."""

import numpy as np
import pandas as pd

rng = np.random.default_rng(0)


def days(start: str, span: int, rows: int) -> pd.DatetimeIndex:
    return pd.Timestamp(start) + pd.to_timedelta(rng.integers(span, size=rows), "D")


def loans(rows: int, start: str, span: int) -> pd.DataFrame:
    race = rng.choice(["White", "Black", "Asian"], rows, p=[0.55, 0.3, 0.15])
    means = rng.normal(size=rows) + pd.Series(race).map({"White": 0, "Black": -0.7, "Asian": 0.4})
    late = rng.poisson(np.exp(-0.4 * means))
    is_city = rng.random(rows) < np.where(race == "Black", 0.8, 0.3)
    debt = rng.beta(2, 5, rows)
    score = 1.8 + 0.6 * means - 0.5 * late - 4 * (debt - 0.3)
    return pd.DataFrame(
        {
            "applied": days(start, span, rows),
            "income": (45_000 * np.exp(0.4 * means)).round(-2),
            "debt_ratio": debt.round(2),
            "late_payments": late,
            "area": np.where(is_city, "city", "suburb"),
            "race": race,
            "repaid": np.where(score > rng.logistic(size=rows), "yes", "no"),
        }
    )


def visits(patients: int) -> pd.DataFrame:
    who = np.repeat(np.arange(patients), 2)
    is_woman = (rng.random(patients) < 0.5)[who]
    illness = rng.normal(size=patients)[who] + rng.normal(0, 0.5, len(who))
    return pd.DataFrame(
        {
            "patient": who + 1000,
            "age": rng.integers(30, 90, patients)[who],
            "height": (176 - 13 * is_woman + rng.normal(0, 6, patients)[who]).round(),
            "marker": (5 + illness - 0.8 * is_woman).round(1),  # it runs lower in women
            "earlier_stays": rng.poisson(np.exp(0.5 * illness)),
            "sex": np.where(is_woman, "female", "male"),
            "readmitted": (1.5 * illness - 1.6 > rng.logistic(size=len(who))) * 1,
        }
    )


def staff(rows: int) -> pd.DataFrame:
    is_woman = rng.random(rows) < 0.45
    is_technical = rng.random(rows) < np.where(is_woman, 0.25, 0.7)
    years, level = rng.integers(25, size=rows), rng.integers(1, 6, rows)
    pay = 30_000 + 700 * years + 5000 * level + 11_000 * is_technical - 3000 * is_woman
    return pd.DataFrame(
        {
            "team": np.where(is_technical, "engineering", rng.choice(["sales", "care"], rows)),
            "years": years,
            "level": level,
            "weight": rng.choice([1, 2, 4], rows),
            "gender": np.where(is_woman, "female", "male"),
            "pay": (pay + rng.normal(0, 5000, rows)).round(-2),
        }
    )


for name, table in {
    "loans": loans(10_000, "2023-01-01", 730),
    "applicants": loans(8000, "2025-01-01", 120),
    "visits": visits(4000),
    "new_visits": visits(8000),
    "survey": staff(4000),
    "staff": staff(8000).drop(columns="weight"),
}.items():
    table.to_csv(f"{name}.csv", index=False)
