"""From a picture to what is marked on it. It needs the extra `scan`, so only a worker imports it."""
