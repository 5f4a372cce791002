"""Roll call, and the lesson hours that it charges."""
