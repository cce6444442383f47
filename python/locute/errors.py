"""What Locute raises."""


class LocuteError(Exception):
    """The base of all Locute's errors."""


class GrammarError(LocuteError):
    """A grammar cannot be compiled or opened."""


class ModelError(LocuteError):
    """A model cannot be opened."""


class UsageError(LocuteError, ValueError):
    """An option is unknown, or does not fit the grammar or the model."""


class TrainingError(LocuteError):
    """No model could be trained from the data."""


class NoResultError(LocuteError):
    """`Answer.best` was asked of an answer that has no result."""


class InvalidInputError(NoResultError, ValueError):
    """There is no result because the input could not be read."""
