"""One line for each check, and the exit status."""

import sys


class Verdicts:
    def __init__(self, client: str) -> None:
        self.client = client
        self.failed = 0

    def add(self, name: str, passed: bool, detail: str = "") -> None:
        self.failed += not passed
        print(
            f"{'ok  ' if passed else 'FAIL'} {self.client} {name}{': ' if detail else ''}{detail}", flush=True
        )

    def exit(self) -> None:
        sys.exit(1 if self.failed else 0)
