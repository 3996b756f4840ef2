"""The paper track: running a plan of recipes, and turning its result files into tables."""
