import pytest
from tables import hiring, quick

from fairautoml import FairAutoMLClassifier, FairAutoMLError
from fairautoml.base.errors import KEYWORDS
from fairautoml.base.options import OPTIONS, flag_of


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_group": 5000}, "lower `min_group`"),
        ({"n_jobs": 0}, "`n_jobs` must be"),
        ({"random_state": -1}, "`random_state` must be"),
        ({"sensitive": None, "underprivileged": "female"}, "Add `sensitive_features`"),
        ({"exclude": "a --b"}, "no column 'a --b'"),
    ],
)
def test_an_error_in_python_names_the_keyword_and_keeps_the_users_text(options, message):
    with pytest.raises(FairAutoMLError, match=message):
        quick(hiring(), **options)


def test_every_option_is_a_flag_and_a_keyword(cli):
    flags, keywords = cli("train", "--help"), FairAutoMLClassifier().get_params()
    for name in OPTIONS:
        assert flag_of(name) in flags
        assert KEYWORDS.get(name, name) in keywords or name == "task"
