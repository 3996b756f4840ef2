"""Serving the solver to people."""
