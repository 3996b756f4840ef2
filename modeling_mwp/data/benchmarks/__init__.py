"""The public benchmarks: their registry, download and formats."""
