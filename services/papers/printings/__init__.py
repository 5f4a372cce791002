"""What was printed of a paper, so that keys and reviews match the sheets that pupils hold."""
