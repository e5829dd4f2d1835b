"""Data like the user's, but with no groups."""

from clustervet.analyses.nulls.choose import NULLS, Null, as_null, own_null, plausible_nulls

__all__ = ["NULLS", "Null", "as_null", "own_null", "plausible_nulls"]
