"""tonks-plot: pictures of a run, and a report."""
