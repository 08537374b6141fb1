"""The check of a node, and what it shares with the tutorial. It needs only Python's own library."""
