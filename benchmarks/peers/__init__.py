"""What the comparisons with other programs share: workloads, drivers and reports."""
