"""Reading a reference list, grading it, and checking its DOIs."""
