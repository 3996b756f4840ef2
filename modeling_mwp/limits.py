"""Bounds on input, far above real problems, that keep every refusal quick.

The limits on tokens and steps belong to a checkpoint: see its processor and config.
"""

MAX_CHARACTERS = 10_000
MAX_QUANTITIES = 64
MAX_PARTS = 50
MAX_DIGITS = 30
MAX_EQUATION_CHARACTERS = 2_000
MAX_EQUATION_STEPS = 100
MAX_NESTING = 50
MAX_EXPONENT = 1_000
MAX_MAGNITUDE = 1e100
MAX_EXACT_BITS = 10_000  # of a numerator or a denominator
MAX_TOP_K = 10
MAX_RESPONSE_LINES = 200
MAX_RESPONSE_LINE = 1_000  # characters
MAX_PRACTICE = 200
