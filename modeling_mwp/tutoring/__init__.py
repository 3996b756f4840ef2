"""What comes after the answer: marking what a pupil wrote, and making practice problems."""
