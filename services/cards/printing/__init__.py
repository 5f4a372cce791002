"""From a printing to a PDF of cards. It needs no extra."""
