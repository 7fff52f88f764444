"""Finds the rows whose key occurs more than once."""

import numpy as np

from rowlift_core.columns import Column, Positions, distinct


def repeated_rows(key: Column) -> Positions:
    codes = distinct(key)[1]
    return np.flatnonzero((codes >= 0) & (np.bincount(codes + 1)[codes + 1] > 1))
