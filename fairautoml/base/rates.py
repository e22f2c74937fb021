"""The rates that a fairness metric can compare between groups."""

from dataclasses import dataclass

CLASS_TASKS = ("binary", "multiclass")
TASKS = (*CLASS_TASKS, "regression")


@dataclass(frozen=True)
class Rate:
    """For classes, the share that is given a label. `metrics.tally` measures it, with its error."""

    key: str
    name: str
    direction: int  # 1 if a group with a higher rate is better served, or -1
    among: tuple[bool, ...] = (False, True)  # its rows: those that lack the label, or have it
    tasks: tuple[str, ...] = CLASS_TASKS
    needs_outcomes: bool = True
    gives: bool = True  # it says how much of the outcome a group gets, and not how well it is known

    @property
    def is_of_everyone(self) -> bool:
        return len(self.among) == 2

    @property
    def is_share(self) -> bool:
        """Otherwise it is in the target's units."""
        return self.tasks == CLASS_TASKS

    def covers(self, outcome: int, label: int) -> bool:
        """Whether rows with this outcome count in the rate of `label`."""
        return (outcome == label) in self.among


SELECTION = Rate("selection", "selection rate", 1, needs_outcomes=False)
TRUE_POSITIVE = Rate("tpr", "true positive rate", 1, among=(True,))
FALSE_POSITIVE = Rate("fpr", "false positive rate", -1, among=(False,))
RMSE = Rate("rmse", "RMSE", -1, tasks=("regression",), gives=False)
MEAN_PREDICTION = Rate(
    "mean_prediction", "mean prediction", 1, tasks=("regression",), needs_outcomes=False
)

# Never a bar: it tells whether a regression runs too low or too high for a group.
SIGNED_ERROR = Rate("mean_error", "mean signed error", 1, tasks=("regression",))

RATES = (SELECTION, TRUE_POSITIVE, FALSE_POSITIVE, RMSE, MEAN_PREDICTION)
