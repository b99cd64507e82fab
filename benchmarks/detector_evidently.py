"""Evidently as a plug-in of the detector benchmark."""

import os
import warnings

os.environ["DO_NOT_TRACK"] = "1"  # It would report its use to its makers.

from evidently import Report
from evidently.presets import DataDriftPreset


def evidently(reference, window, alpha, seed):
    """Its drift report with the default tests and thresholds. `alpha` stands for the threshold."""
    names = [name for name in reference if reference[name].count() and window[name].count()]
    labels = dict.fromkeys(reference[names].select_dtypes(exclude="number"), object)
    old, new = (side[names].astype(labels).reset_index(drop=True) for side in (reference, window))
    with warnings.catch_warnings(action="ignore"):
        result = Report([DataDriftPreset()]).run(current_data=new, reference_data=old)
    p_values = dict.fromkeys(reference, 1.0)
    for metric in result.dict()["metrics"]:
        if "column" in (settings := metric["config"]):
            # Small references get p-values and large ones distances.
            ratio = metric["value"] / settings["threshold"]
            margin = ratio if "p_value" in settings["method"] else 1 / max(ratio, 1e-300)
            p_values[settings["column"]] = min(1.0, alpha * margin)
    return p_values
