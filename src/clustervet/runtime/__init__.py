"""Where work runs: threads, replicates, seeds and progress."""
