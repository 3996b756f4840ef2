"""Turning a checkpoint into a Hub repository, and uploading it."""
