"""A text that asks several questions, cut into one text for each: the shared story, and that question alone."""
