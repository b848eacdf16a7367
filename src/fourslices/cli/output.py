"""Results go to standard output; messages go to standard error."""

import json
import sys


def tell(message: object) -> None:
    print(message, file=sys.stderr)


def print_json(document: object) -> None:
    print(json.dumps(document, allow_nan=False))
