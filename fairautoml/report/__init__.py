"""From records to sentences, charts and files. Nothing here computes a statistic."""
