"""What `Pillar` does beyond its paper: ordering, video, thresholds and Dask."""
