"""Exact arithmetic: the operators, expressions, their parser and equations. Only the standard library is needed."""
