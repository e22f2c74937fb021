"""Every figure that a report shows, as plain records that can be written as JSON."""
