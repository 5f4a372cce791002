"""The ways in which a computation ends without a result."""


class Undecided(Exception):
    """Nothing could be proved either way. The message is for agents, `zh` for pages."""

    zh = "无法判定"


class Unreadable(Undecided):
    zh = "有读不懂或有歧义的写法"


class Miswritten(Unreadable):
    """An interval with its ends swapped, or a set with an element twice. In an answer it is a wrong form."""


class OverLimit(Undecided):
    zh = "算式超出了验算的规模上限"


class Undefined(Exception):
    """Provably no real value: a zero denominator, or an even root of a negative number."""


class WrongForm(Exception):
    """An answer that no teacher would accept as it is written. The message is for agents, `zh` for pages."""

    def __init__(self, message: str, zh: str) -> None:
        super().__init__(message)
        self.zh = zh
