"""NannyML as a plug-in of the real-row protocols, whose frames are indexed by unit."""

import os
import warnings

os.environ["NML_DISABLE_USAGE_LOGGING"] = "1"  # It would report its use to its makers.

import nannyml as nml
import pandas as pd


def nannyml(reference, window, alpha, seed, daily):
    """A chunk is a day, or else a tenth of the reference. Most of the new chunks must alert."""
    labels = dict.fromkeys(reference.select_dtypes(exclude="number"), object)
    old, new = (
        side.astype(labels).assign(_day=pd.to_datetime(side.index, unit="D")).reset_index(drop=True)
        for side in (reference, window)
    )
    chunks = {"chunk_size": len(reference) // 10}
    if daily:
        chunks = {"timestamp_column_name": "_day", "chunk_period": "D"}
    with warnings.catch_warnings(action="ignore"):
        check = nml.UnivariateDriftCalculator(list(reference), **chunks).fit(old)
        table = check.calculate(new).filter(period="analysis").to_df()
    shares = table.xs("alert", axis=1, level=2).astype(float).mean().groupby(level=0).max()
    return {name: alpha * (1 - shares[name]) if shares[name] > 0.5 else 1.0 for name in reference}
