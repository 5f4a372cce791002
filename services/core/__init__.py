"""What every area shares: operations, errors, time, audit and links."""
