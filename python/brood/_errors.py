import re


class Error(RuntimeError):
    """A failure while running: a device fault, a full disk."""

    __module__ = "brood"


class InputError(ValueError):
    """Something that the caller can put right: an option, a file."""

    __module__ = "brood"


def as_keywords(text: str) -> str:
    """Spells the library's flags as keywords, but leaves what it quotes."""
    return re.sub(
        r"""("[^"]*"|(?<!\w)'[^']*')|(?<![^ (])--([a-z][a-z0-9.-]*)""",
        lambda found: found[1] or found[2].replace("-", "_"),
        text,
    )


def input_error(message: str) -> InputError:
    own, joint, compilers = message.partition(" does not compile:")
    return InputError(as_keywords(own) + joint + compilers)
