"""The problem, the splits of its rows, and the families that are fitted on them."""
