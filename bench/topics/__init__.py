"""One module a topic. Each has a `measure(bench)` that yields its tables."""
