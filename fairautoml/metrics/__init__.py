"""From predictions to figures: plain records that can be written as JSON."""
