"""From a problem that has been read to its solution: features, the search, the two runtimes and the record."""
