"""`sonde check`: the check of a node, and of the links between nodes."""
