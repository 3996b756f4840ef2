"""A problem that is written mathematics, with at most an order or a label around it. It needs no model."""
