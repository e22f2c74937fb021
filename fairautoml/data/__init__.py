"""From a file or DataFrame to a typed problem, and back out to a file."""
