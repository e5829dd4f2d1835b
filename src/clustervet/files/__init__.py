"""Path -> table, with a record of how it was read; and files written whole or not at all."""

from clustervet.files.dataset import Dataset, Record
from clustervet.files.labelled import check_labels_destination, save_labels
from clustervet.files.loading import load
from clustervet.files.writing import check_destination, whole_file, write_whole

__all__ = [
    "Dataset",
    "Record",
    "check_destination",
    "check_labels_destination",
    "load",
    "save_labels",
    "whole_file",
    "write_whole",
]
