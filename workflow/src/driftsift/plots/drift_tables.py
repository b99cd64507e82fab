"""Tables of the swapped-features study, with every cell as the text to print."""

import pandas as pd


def datasets(described: pd.DataFrame) -> pd.DataFrame:
    shown = described[["dataset", "features", "rows", "source", "credit"]]
    return shown.fillna("").astype(str).rename(columns=str.capitalize)


def detection_matrix(detection: pd.DataFrame, dataset: str, window: int) -> pd.DataFrame:
    cells = detection[(detection["dataset"] == dataset) & (detection["window"] == window)]
    return _printed(cells.pivot(index="swap", columns="base", values="rate"), "Swap / base")


def detection_by_window(detection: pd.DataFrame, dataset: str) -> pd.DataFrame:
    cells = detection[(detection["dataset"] == dataset) & (detection["base"] == 1)]
    return _printed(cells.pivot(index="window", columns="swap", values="rate"), "Window")


def overall(summary: pd.DataFrame) -> pd.DataFrame:
    columns = {}
    for window, rows in summary.set_index("dataset").groupby("window"):
        variance = rows["sensitivity_var"].map(" ({:.2f})".format)
        columns[f"Window {window}"] = rows["sensitivity"].map("{:.2f}".format) + variance
    window = min(summary["window"], key=lambda size: abs(size - 20))
    specificity = summary[summary["window"] == window].set_index("dataset")["specificity"]
    columns[f"Specificity at {window}"] = specificity.map("{:.2f}".format)
    return pd.DataFrame(columns).reset_index(names="Dataset")


def audit(sensitivities: pd.DataFrame) -> pd.DataFrame:
    columns = {
        f"{kind.capitalize()} {window}": rows[kind]
        for window, rows in sensitivities.set_index("dataset").groupby("window")
        for kind in ("published", "replay", "right")
        if rows[kind].notna().any()
    }
    return _printed(pd.DataFrame(columns), "Dataset")


def agreement(beside: pd.DataFrame) -> pd.DataFrame:
    errors = (beside["ours"] - beside["published"]).abs().groupby(beside["table"])
    columns = {
        "Values": errors.size().astype(str),
        "Mean error": errors.mean().map("{:.3f}".format),
        "Largest error": errors.max().map("{:.3f}".format),
    }
    return pd.DataFrame(columns).reset_index(names="Published")


def _printed(numbers: pd.DataFrame, corner: str) -> pd.DataFrame:
    return numbers.map("{:.2f}".format).reset_index(names=corner).astype(str).rename(columns=str)
