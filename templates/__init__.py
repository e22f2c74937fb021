"""The report's Jinja2 templates, stylesheet and script."""
