"""What `Pillar` does beyond its paper: ordering the classes, and fitting a sample of many images."""
