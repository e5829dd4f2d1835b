"""The wording of what sets a cluster apart."""

from clustervet.analyses.profiles import Trait
from clustervet.display import name_of, percent, rounded

NOTHING = "no column stands out"
_WITH_FIGURES = 6


def in_full(traits: list[Trait]) -> str:
    """With the cluster's mean or share against that of the other clusters."""
    many = [trait for trait in traits if trait.kind in ("marker", "keyword")]
    shown = [trait for trait in traits if trait not in many[_WITH_FIGURES:]]
    return "; ".join(f"{_named(trait)} ({_figures(trait)})" for trait in shown) or NOTHING


def in_brief(traits: list[Trait]) -> str:
    return ", ".join(map(_named, traits)) or NOTHING


def _named(trait: Trait) -> str:
    column = name_of(trait.column)
    if trait.level is not None:
        return f"{column} is {name_of(trait.level)}"
    return f"low {column}" if trait.effect < 0 else f"high {column}" if trait.kind == "amount" else column


def _figures(trait: Trait) -> str:
    if trait.kind == "amount":
        spread = abs((trait.inside - trait.outside) / trait.effect)
        return f"{rounded(trait.inside, spread)} against {rounded(trait.outside, spread)}"
    shares = f"{percent(trait.share_inside)} against {percent(trait.share_outside)}"
    return f"{trait.effect:+.1f} sd, {shares}" if trait.kind == "marker" else shares
