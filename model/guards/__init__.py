"""Rules that hold at every level and for any weights. A change that fails one never reaches the critic."""
