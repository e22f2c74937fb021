"""The templates and the sample, which an install puts inside the package and a clone beside it."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_ROOT = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

TEMPLATES = _ROOT / "templates"
SAMPLE = _ROOT / "sample_data" / "adult.csv.gz"
