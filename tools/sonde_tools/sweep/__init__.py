"""`sonde sweep`: runs a miniapp over lists of values. docs/sweep.md is its manual."""
