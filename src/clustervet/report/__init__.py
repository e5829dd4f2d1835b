"""Results -> findings -> the terminal, a notebook, HTML, Markdown and JSON."""

from clustervet.report.result import Report
from clustervet.report.summary import Finding, Verdict
from clustervet.report.vetting import vet

__all__ = ["Finding", "Report", "Verdict", "vet"]
