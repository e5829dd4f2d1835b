"""How the clusters of one clustering split in a finer one."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clustervet.arrays import Ints
from clustervet.display import clauses, listed, name_of

_LISTED = 12  # clusters whose parts are named


def splits_in_words(start: str, parents: Ints, coarse: Sequence[Any], fine: Sequence[Any]) -> str:
    """`parents` holds, for each fine cluster, the place of the coarse one that has most of its rows."""
    children = [
        [fine[child] for child in np.flatnonzero(parents == at).tolist()] for at in range(len(coarse))
    ]
    families = list(zip(coarse, children, strict=True))
    splits = [f"{name_of(parent)} into {listed(own)}" for parent, own in families if len(own) > 1]
    text = f"{start}, these clusters split: {clauses(splits, _LISTED) or 'none'}."
    if gone := [parent for parent, own in families if not own]:
        text += f" They do not quite nest: the rows of {listed(gone)} join other clusters."
    return text
