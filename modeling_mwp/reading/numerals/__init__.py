"""The numbers in a text, in digits, English and Chinese."""
