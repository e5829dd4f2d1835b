"""The work of the command recheck."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from clustervet import files
from clustervet.cli.flags import as_flag
from clustervet.cli.job import Job
from clustervet.cli.options import Output, Source
from clustervet.cli.output import print_sections, warn
from clustervet.display.spelling import spelling
from clustervet.errors import InputError
from clustervet.files import Dataset
from clustervet.files.options import check_options
from clustervet.files.reading import source_name
from clustervet.report.document import format_of
from clustervet.report.recheck import RecheckReport, recheck

_COUNTED = ("gone", "split", "moved", "shrunk", "grown", "reshaped")
FIGURES = ("holds", "unlike", "new", *_COUNTED)
_DIALECT = ("sheet", "separator", "decimal", "encoding", "header")


def run_recheck(
    source: Source,
    roles: dict[str, Any],
    path: str,
    new_labels: str | None,
    output: Output,
    pages: Sequence[str],
    plot: str | None,
    labelled: str | None,
    **settings: Any,
) -> int:
    check_options(source.metric, source.scale, source.missing)
    job = Job(replace(source, scale=None), output, FIGURES, plot)
    old, labels = job.read(**roles), job.one_labelling()
    if source.scale and hasattr(old.X, "toarray"):
        raise InputError(
            "--scale would make a sparse matrix dense; leave it out, and consider --metric cosine"
        )
    new = _read_new(job.source, old, path, new_labels, keep_table=bool(labelled))
    job.data = new = replace(new, inputs=(*old.inputs, *new.inputs))
    for page in pages:
        format_of(page)
    for written in [*pages, *filter(None, [plot])]:
        files.check_destination(written, new.inputs)
    if labelled:
        files.check_labels_destination(labelled, new.inputs)

    settings |= {"metric": job.metric, "scale": source.scale, "missing": source.missing}
    tables = (_named(data.X, old.features) for data in (old, new))
    try:
        result = recheck(next(tables), labels, next(tables), new_labels=job.one_labelling(), **settings)
    except InputError as error:
        names = {"X": old.record.source, "X_new": new.record.source}
        raise InputError(
            re.sub(r"(?<!')\bX(_new)?\b(?!')", lambda name: names[name[0]], str(error))
        ) from None
    records = (" ".join(data.record.describe()) for data in (old, new))
    result = replace(result, notes=(*records, *result.notes), inputs=new.inputs)

    for page in pages:
        warn(f"Saved {result.save(page)}.")
    job.save_plot(result)
    job.labelled = labelled
    job.save_labels(result.labels, confidence=result.confidence.round(3))
    return job.conclude(
        lambda: print_sections(result.sections()),
        lambda: result.to_dict() | {"input": old.record.to_dict(), "new_input": new.record.to_dict()},
        _figures(result),
        {},
        {} if result.tested else dict.fromkeys(FIGURES, "there are too few rows to test"),
    )


def _read_new(source: Source, old: Dataset, path: str, labels: str | None, keep_table: bool) -> Dataset:
    """The old table's features, in its order, and with their gaps where the old rows are to settle those."""
    keeps_gaps = source.missing in ("fill", "drop-columns")
    types = getattr(old.X, "dtypes", {})
    try:
        with spelling(_as_flag_of_new):
            new = files.load(
                path,
                labels=labels,
                features=old.features,
                categorical=[name for name, kind in types.items() if kind == "category"],
                metric="gower" if keeps_gaps else source.metric.lower(),
                missing=None if keeps_gaps else source.missing,
                keep_table=keep_table,
                **{name: getattr(source, name) for name in _DIALECT},
            )
    except InputError as error:
        # The user gave no such flag for this file: the old table chose its columns.
        source_of = f"{source_name(path)}: "
        for lead in (f"{source_of}--features:", f"{source_of}--categorical:"):
            if str(error).startswith(lead):
                cause = str(error).removeprefix(lead)
                raise InputError(f"{source_of}it needs the features of {old.record.source}:{cause}") from None
        raise
    if len(new.features) < len(old.features):
        raise InputError(
            f"--new-labels {labels} is a feature of {old.record.source}; leave it out with --exclude"
        )
    # Without a header, a column that only one file has would shift the others.
    positions = [f"column {j + 1}" for j in range(old.record.columns_read)]
    by_position = set(old.features) <= set(positions) and old.features != positions[: len(old.features)]
    if by_position and new.record.columns_read != old.record.columns_read:
        raise InputError("the files have no header and unequal numbers of columns; give both a header")
    notes = [note for note in new.record.notes if not (keeps_gaps and note.startswith("Kept "))]
    return replace(new, record=replace(new.record, left_out={}, notes=notes))


def _as_flag_of_new(name: str, value: Any) -> str:
    return as_flag("new_labels" if name == "labels" else name, value)


def _named(X: Any, features: list[str]) -> Any:
    import pandas as pd

    return X if hasattr(X, "toarray") else pd.DataFrame(X, copy=False).set_axis(features, axis=1)


def _figures(result: RecheckReport) -> dict[str, float]:
    """What was not tested meets no requirement."""
    if not result.tested:
        return dict.fromkeys(FIGURES, math.nan)
    counts = {status: result.clusters["status"].tolist().count(status) for status in _COUNTED}
    return {"holds": int(result.holds), "unlike": result.unlike, "new": len(result.new_groups), **counts}
