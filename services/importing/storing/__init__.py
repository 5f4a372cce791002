"""From a split to the stored paper and its questions, keeping what people have edited."""
