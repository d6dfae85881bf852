"""Requirements and a kind of check for tests of embedded runs."""

from specharness import Case, Requirement, Validator, Verdict


class AtMost(Validator):
    """Every input is a number that is at most `limit`."""

    name = "at-most"
    limit: int = 5

    def evaluate(self, values):
        over = [name for name, value in values.items() if value > self.limit]
        return Verdict("failed", f"{over[0]} is too large") if over else Verdict("passed")

    def cases(self):
        yield Case("at the limit", "passed", {"n": self.limit})
        yield Case("over it", "failed", {"n": self.limit + 1})
        yield Case("no number", "error", {"n": "many"})


def small(id, *inputs, **terms):
    return Requirement(id, f"{id} must be small.", AtMost(), inputs=inputs or [id], **terms)


def reviewed(id, *inputs, **terms):
    return Requirement(id, f"{id} must be reviewed.", inputs=inputs, providers="reviewer", **terms)


def types(records):
    return [record.type for record in records]
