"""The measurements behind `eval/speed.py`."""
