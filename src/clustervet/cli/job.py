"""What every command does around its analysis: check the outputs, read the table, and hand over the result."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from clustervet import files
from clustervet.cli import UNMET
from clustervet.cli.options import USUAL_METRIC, Output, Scoring, Source, Truth
from clustervet.cli.output import print_json, print_sections, warn
from clustervet.cli.requirements import Requirement
from clustervet.cli.values import assignments, split
from clustervet.display import Result, show
from clustervet.engine import Scores
from clustervet.errors import InputError
from clustervet.indices import INDICES, select
from clustervet.indices.registry import FITS, Kind
from clustervet.spaces import DTW, Gower, Space, as_space


@dataclass
class Job:
    """`figures` are the names that `--require` may bound; `plot` and `labelled` are files to write."""

    source: Source
    output: Output
    figures: Collection[str]
    plot: str | None = None
    labelled: str | None = None
    data: files.Dataset = field(init=False)
    given: dict[str, Any] = field(init=False)  # the options with which the table was read

    def __post_init__(self) -> None:
        self.names_metric = self.source.metric != USUAL_METRIC
        self.source = self.source if self.names_metric else replace(self.source, metric="euclidean")
        self.requirements = [Requirement.parse(text, self.figures) for text in self.output.require or ()]
        if self.plot and _ending(self.plot) not in ("png", "svg", "pdf"):
            raise InputError(f"--plot writes .png, .svg or .pdf; {self.plot} is none of them")

    def read(self, truth: Truth | None = None, keep_amounts: bool = False, **roles: Any) -> files.Dataset:
        """Load the table, and check before the long work that the files to write can be written."""
        options = asdict(self.source) | (asdict(truth) if truth else {}) | roles
        self.given = {
            name: value
            for name, value in options.items()
            if value is not None and name not in ("path", "every_clustering")
        }
        options["metric"] = options["metric"].lower()
        if options.pop("band") is not None and options["metric"] != "dtw":
            raise InputError("--band applies to --metric dtw; add that, or leave it out")
        weighted = assignments(split(options.pop("column_weights")), "--column-weights")
        options["include"] = list(weighted) if options["metric"] == "gower" else None
        self.data = files.load(**options, keep_table=bool(self.labelled), keep_amounts=keep_amounts)
        if self.data.metric and not self.names_metric:
            self.source, self.given["metric"] = (
                replace(self.source, metric=self.data.metric),
                self.data.metric,
            )
            self.data.record.notes.append(f"The metric is that of the graph: {self.data.metric}.")
        if self.plot:
            files.check_destination(self.plot, self.data.inputs)
        if self.labelled:
            files.check_labels_destination(self.labelled, self.data.inputs)
        return self.data

    @property
    def metric(self) -> Any:
        weights = assignments(split(self.source.column_weights), "--column-weights")
        if weights and self.source.metric.lower() != "gower":
            raise InputError("--column-weights applies to --metric gower; add that, or leave it out")
        if not all(isinstance(weight, int | float) for weight in weights.values()):
            raise InputError(f"--column-weights takes numbers, as in age=2,region=0.5; got {weights}")
        if self.source.band is not None:
            return DTW(self.source.band)
        return Gower(weights) if weights else self.source.metric

    @cached_property
    def space(self) -> Space:
        """The features, which the reader has chosen: given a frame, an analysis would choose among them again."""
        space = as_space(self.data.X, self.metric)
        return (
            space
            if space.columns or space.metric == "precomputed"
            else replace(space, columns=self.data.features)
        )

    def one_labelling(self) -> Any:
        if len(self.data.labels) > 1:
            raise InputError("--labels names several columns; give one, or use the command compare")
        return next(iter(self.data.labels.values()), None)

    def scoring(self, scoring: Scoring) -> dict[str, Any]:
        """The arguments that `evaluate` and `vet` share."""
        return {
            "truth": self.data.truth,
            "metric": self.metric,
            "noise": scoring.noise,
            "noise_label": scoring.noise_label or None,
            "sample_weight": self.data.weights,
        }

    def save_labels(self, labels: Any, **more: Any) -> None:
        """`more` are further columns, such as the merged labels; None is left out."""
        if self.labelled:
            more = {name: values for name, values in more.items() if values is not None}
            name = files.save_labels(self.data, labels, self.labelled, more=more)
            beside = "".join(f", and {name}_{ending} beside it" for ending in more)
            warn(f"Saved {self.labelled}, with the labels in its column {name}{beside}.")

    def finish(
        self,
        result: Result,
        figures: Mapping[str, float],
        intervals: Mapping[str, Any] = {},
        reasons: Mapping[str, str] = {},
    ) -> int:
        """Print a result under the record of how the table was read. Returns the exit code."""
        self.save_plot(result)
        record = self.data.record
        return self.conclude(
            lambda: print_sections([" ".join(record.describe()), *result.sections()]),
            lambda: result.to_dict() | {"input": record.to_dict()},
            figures,
            intervals,
            reasons,
        )

    def finish_untested(self, result: Result, reason: str) -> int:
        """What was not tested meets no requirement."""
        return self.finish(result, {}, reasons=dict.fromkeys(self.figures, reason))

    def conclude(
        self,
        as_text: Callable[[], None],
        as_data: Callable[[], dict[str, Any]],
        figures: Mapping[str, float | str],
        intervals: Mapping[str, Any],
        reasons: Mapping[str, str] = {},
    ) -> int:
        checks = [requirement.check(figures, intervals) for requirement in self.requirements]
        if self.output.json:
            print_json(as_data() | ({"requirements": checks} if checks else {}))
        else:
            as_text()
        unmet = [
            (own.name, check)
            for own, check in zip(self.requirements, checks, strict=True)
            if not check["met"]
        ]
        for name, check in unmet:
            within = (
                " (95% interval {} to {})".format(*map(show, check["interval"])) if check["interval"] else ""
            )
            why = f", as {reasons[name]}" if name in reasons else ""
            warn(f"clustervet: {check['requirement']} is not met: it is {show(check['value'])}{within}{why}")
        return UNMET if unmet else 0

    def save_plot(self, result: Result) -> None:
        if path := self.plot:
            from clustervet.plots import plot
            from clustervet.plots.figures import picture

            files.write_whole(path, picture(lambda: plot(result), _ending(path)), self.data.inputs)
            warn(f"Saved {path}.")

    def indices(self, named: Sequence[str] | None) -> list[str] | str | None:
        """The indices named, "all", or None for the default ones. Requirements have no say in them."""
        kinds: list[Kind] = ["internal"] if self.data.truth is None else ["internal", "external"]
        select(self._bounded, kinds)  # refuses one that needs classes, if there are none
        names = split(named)
        return "all" if names == ["all"] else names or None

    @property
    def _bounded(self) -> list[str]:
        """Coverage is an index only for a graph. Elsewhere it is the share of rows that are not noise."""
        names = INDICES.keys() - (() if self.source.metric.lower() == "graph" else ("coverage",))
        return [requirement.name for requirement in self.requirements if requirement.name in names]

    def with_required(self, scores: Scores, compute: Callable[[list[str]], Scores]) -> Scores:
        """`scores` and the required indices that they lack, which are computed apart so as to change no result."""
        lacking = [name for name in self._bounded if math.isnan(scores.get(name, math.nan))]
        if not lacking:
            return scores
        more = compute(lacking)
        return replace(scores, scores={**scores, **more}, intervals={**scores.intervals, **more.intervals})


def index_names(*kinds: Kind) -> list[str]:
    """With the internal indices go those of memberships and of graphs."""
    return [
        index.name
        for index in select("all", dict.fromkeys((*FITS, *kinds) if "internal" in kinds else kinds))
    ]


def _ending(path: str) -> str:
    return Path(path).suffix.lower().removeprefix(".")
