"""The area under the ROC curve. A search needs hundreds, and scikit-learn's takes too long."""

import numpy as np


def mean_auc(members: np.ndarray, scores: np.ndarray) -> float:
    """Of each class against the rest, by Mann and Whitney's U. Both arrays are (rows, classes).

    A class that has no rows, or all of them, is left out. With none left the result is NaN.
    """
    areas = []
    for is_member, score in zip(members.T, scores.T, strict=True):
        own, ordered = np.sort(score[is_member]), np.sort(score)
        if pairs := len(own) * (len(score) - len(own)):
            below = (ordered.searchsorted(own) + ordered.searchsorted(own, "right")).sum() / 2
            areas.append((below - len(own) ** 2 / 2) / pairs)
    return float(np.mean(areas)) if areas and not np.isnan(scores).any() else np.nan
