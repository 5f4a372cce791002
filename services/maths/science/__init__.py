"""Physics and chemistry: quantities with units, rounding, formula masses and balanced equations."""
