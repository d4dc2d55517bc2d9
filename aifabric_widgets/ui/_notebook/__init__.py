"""The kit as a notebook shows it. Only this package imports ipywidgets, anywidget, bokeh or IPython."""
