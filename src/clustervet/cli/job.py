"""What every command does around its analysis: check the outputs, read the table, and hand over the result."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from clustervet import files
from clustervet.cli import UNMET
from clustervet.cli.options import Output, Scoring, Source, Truth
from clustervet.cli.output import print_json, print_sections, warn
from clustervet.cli.requirements import Requirement
from clustervet.cli.values import assignments, split
from clustervet.display import Result, show
from clustervet.errors import InputError
from clustervet.indices import INDICES, select
from clustervet.indices.registry import Kind
from clustervet.spaces import Gower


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
        self.requirements = [Requirement.parse(text, self.figures) for text in self.output.require or ()]
        if self.plot and _ending(self.plot) not in ("png", "svg", "pdf"):
            raise InputError(f"--plot writes .png, .svg or .pdf; {self.plot} is none of them")

    def read(self, truth: Truth | None = None, **roles: Any) -> files.Dataset:
        """Load the table, and check before the long work that the files to write can be written."""
        options = asdict(self.source) | (asdict(truth) if truth else {}) | roles
        self.given = {name: value for name, value in options.items() if value is not None and name != "path"}
        options["metric"] = options["metric"].lower()
        del options["column_weights"]
        self.data = files.load(**options, keep_table=bool(self.labelled))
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
        return Gower(weights) if weights else self.source.metric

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

    def save_labels(self, labels: Any) -> None:
        if self.labelled:
            name = files.save_labels(self.data, labels, self.labelled)
            warn(f"Saved {self.labelled}, with the labels in its column {name}.")

    def finish(self, result: Result, figures: Mapping[str, float], intervals: Mapping[str, Any] = {}) -> int:
        """Print a result under the record of how the table was read. Returns the exit code."""
        if self.plot:
            self._save_plot(result, self.plot)
        record = self.data.record
        return self.conclude(
            lambda: print_sections([" ".join(record.describe()), *result.sections()]),
            lambda: result.to_dict() | {"input": record.to_dict()},
            figures,
            intervals,
        )

    def conclude(
        self,
        as_text: Callable[[], None],
        as_data: Callable[[], dict[str, Any]],
        figures: Mapping[str, float],
        intervals: Mapping[str, Any],
    ) -> int:
        checks = [requirement.check(figures, intervals) for requirement in self.requirements]
        if self.output.json:
            print_json(as_data() | ({"requirements": checks} if checks else {}))
        else:
            as_text()
        unmet = [check for check in checks if not check["met"]]
        for check in unmet:
            within = (
                " (95% interval {} to {})".format(*map(show, check["interval"])) if check["interval"] else ""
            )
            warn(f"clustervet: {check['requirement']} is not met: it is {show(check['value'])}{within}")
        return UNMET if unmet else 0

    def _save_plot(self, result: Result, path: str) -> None:
        from clustervet.plots import plot
        from clustervet.plots.figures import picture

        files.write_whole(path, picture(lambda: plot(result), _ending(path)), self.data.inputs)
        warn(f"Saved {path}.")

    def indices(self, named: Sequence[str] | None) -> list[str] | str | None:
        """The indices named or the default ones (None), with any more that a requirement bounds."""
        names = split(named)
        bounded = [requirement.name for requirement in self.requirements if requirement.name in INDICES]
        kinds: list[Kind] = ["internal"] if self.data.truth is None else ["internal", "external"]
        default = [index.name for index in select(None, kinds)]
        select(bounded, kinds)  # refuses one that needs classes, if there are none
        if names == ["all"]:
            return "all"
        if not names and set(bounded) <= set(default):
            return None
        return [*(names or default), *bounded]


def index_names(*kinds: Kind) -> list[str]:
    return [index.name for index in select("all", kinds)]


def _ending(path: str) -> str:
    return Path(path).suffix.lower().removeprefix(".")
