"""Studies: a grid of runs, spread over Dask workers and kept in a journal."""
