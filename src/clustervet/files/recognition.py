"""What a column's name and values give away: that it names the rows, counts them, or holds classes."""

import re

import numpy as np

from clustervet.arrays import Floats

_THINGS = "customer|cust|user|client|patient|sample|specimen|subject|order|product|item|row|record"
# Names in lower-case words. The first kind says "identifier" outright; the second only if no value repeats.
ID_NAME = re.compile(
    r"(.* )?(id|uuid|guid|identifier|zip|zip ?code|post(al)? ?code)|id .*|unnamed \d+|index level \d+"
    rf"|({_THINGS})id|(sample|specimen|subject|patient|row|record) (no|nr|num|number)"
)
SERIAL_NAME = re.compile(r"(.* )?(no|nr|num|number|code|key|idx)|index|row|row ?names?|obs|serial|")
LABEL_NAME = re.compile(
    r"(?!(n|no|num|number|count) )(.* )?(clusters?|clustering|labels?|class|truth|target|segment)( ?\d+)*"
    r"|(.* )?(k ?means|k ?medoids|h?dbscan|gmm|leiden|louvain|graphclust|snn res)( res| r| k)?( ?\d+)*"
)
SURE_RUN = 10  # in fewer rows, a real feature may count 1, 2, 3 by chance
_MOST_CLASSES = 30


def name_in_words(name: str) -> str:
    """CustomerID and customer_id are both "customer id"."""
    return " ".join(re.findall(r"[^\W_]+|%", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def is_whole(values: Floats) -> bool:
    """Whether the values that are present are whole numbers, and small enough for a float to tell."""
    first_and_all = (values[:SURE_RUN], values)
    return not any(
        ((part != np.floor(part)) & ~np.isnan(part) | (abs(part) > 1e20)).any() for part in first_and_all
    )


def counts_in_runs(values: Floats, serial_name: bool) -> bool:
    """Whether whole numbers count the rows from 0 or 1, and start again a few times, as in each species."""
    starts = np.flatnonzero(np.diff(values, prepend=np.nan) != 1)
    # Hours of the day and the points of a grid count too, but in many short runs.
    least = SURE_RUN if serial_name else max(SURE_RUN, 4 * len(starts))
    return bool(1 < len(starts) <= len(values) / least and np.isin(values[starts], (0, 1)).all())


def are_codes(values: Floats) -> bool:
    """Whether the values could number some groups: whole, repeated, and with few numbers skipped."""
    if not is_whole(values):
        return False
    distinct = np.unique(values[~np.isnan(values)])
    return bool(1 < len(distinct) < len(values) and abs(distinct).max() <= 2 * len(distinct) + 2)


def are_labels(name: str, values: Floats) -> bool:
    """Whether a column is named like labels and could be them. A "sales target" is a measurement."""
    if not (LABEL_NAME.fullmatch(name) and is_whole(values)):
        return False
    doubtful = re.search(r" (target|segment)", name)
    return are_codes(values) or (
        not doubtful and len(np.unique(values)) <= min(_MOST_CLASSES, len(values) / 3)
    )


def are_classes(values: Floats, others: list[Floats]) -> bool:
    """Whether a column without a name is a few codes that the rows are sorted by, or the only codes there are."""
    if not are_codes(values) or (count := len(np.unique(values))) > min(_MOST_CLASSES, len(values) / 3):
        return False
    return np.count_nonzero(np.diff(values)) == count - 1 or not any(map(are_codes, others))
