"""A learner's own folder of lessons: filling it, and opening it in JupyterLab."""
