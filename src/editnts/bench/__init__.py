"""`editnts bench`: our speed beside that of peers, in one run and on the same cores."""
