"""The parts of `design_file` and `design_report`."""
