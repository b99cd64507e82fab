"""Evidently as a method of the detector benchmark. It needs the `peers` extra."""

import warnings

from evidently import Report
from evidently.presets import DataDriftPreset

from driftsift.drift.findings import Findings


def evidently(reference, window, alpha, seed):
    """Evidently's drift report with its default tests and thresholds, so `alpha` is not used."""
    with warnings.catch_warnings(action="ignore"):
        result = Report([DataDriftPreset()]).run(current_data=window, reference_data=reference)
    named, evidence = [], dict.fromkeys(reference.columns, 0.0)
    for metric in result.dict()["metrics"]:
        settings, value = metric["config"], metric["value"]
        if "column" in settings:
            # Small references get p-values and large ones distances. Both are measured against
            # their threshold, so that columns can be ranked together.
            ratio = value / settings["threshold"]
            is_p_value = "p_value" in settings["method"]
            evidence[settings["column"]] = 1 / max(ratio, 1e-300) if is_p_value else ratio
            if ratio < 1 if is_p_value else ratio >= 1:
                named.append(settings["column"])
    return Findings(named, evidence)
