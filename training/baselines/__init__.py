"""The systems that the two papers compare with. They are trained and scored, and never served."""
