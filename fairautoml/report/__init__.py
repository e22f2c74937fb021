"""From records to view data to HTML. Nothing here computes a statistic."""
