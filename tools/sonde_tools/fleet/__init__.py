"""`sonde fleet`: the summary of what `sonde check` has found on many nodes."""
