"""Why a request is not met. `gate` turns it into a page or into JSON."""


class Refusal(Exception):
    """The message is whole sentences for whoever asked."""

    def __init__(self, status: int, message: str, *, retry_after: int = 0, **details: object) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after  # in seconds
        self.details = details  # further keys of the JSON


def not_found(what: str) -> Refusal:
    return Refusal(404, f"There is no such {what}.")
