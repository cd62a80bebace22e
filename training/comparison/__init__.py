"""Trains every system of both papers on the same pairs for the same time, and puts their scores in one table."""
