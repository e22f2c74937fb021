"""The bundled UCI Adult table; README.md gives its credit."""
