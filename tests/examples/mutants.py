"""JSON with one small thing changed, as a slip or a bug would."""

import copy

# Validators' regular expressions are apt to disagree over these.
ODD_LETTERS = "\n\r\t \x0b\x1c\x1f\x7f\x85\xa0\u1680\u180e\u2003\u200b\u2028\u3000\ufeff\u0663\uff11\U0001f600/@.-"
VALUES = [None, True, False, "", "word", "7", 0, 1, -1, 2.0, 0.005, 1.5, 101, 10**9 + 1, 2**32, 10**12 + 1, [], {}]
NUMBERS_AS_TEXT = ["0", "-1", "1000000000000", "-1000000000001", "9223372036854775808", "1" * 21]


def places(value):
    """Every list or object, with each of its indexes or keys."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
    for key in keys:
        yield value, key
        yield from places(value[key])


def mutant(original, dice):
    document = copy.deepcopy(original)
    # By key first, so that a long list does not get all of the changes.
    by_key = {}
    for owner, key in places(document):
        by_key.setdefault(key, []).append(owner)
    key = dice.choice(list(by_key))
    owner, other_key = dice.choice(by_key[key]), dice.choice(list(by_key))
    value, other_value = owner[key], copy.deepcopy(dice.choice(by_key[other_key])[other_key])
    kind = dice.randrange(8)
    if kind == 0:
        del owner[key]
    elif kind == 1 and isinstance(owner, dict):
        owner[str(other_key)] = other_value
    elif kind == 2:
        owner[key] = other_value
    elif kind in (3, 4) and isinstance(value, str):
        at = dice.choice([0, len(value) // 2, len(value)])
        owner[key] = value[:at] + dice.choice(ODD_LETTERS) + value[at:]
    elif kind == 5 and isinstance(value, str) and value.isdigit():
        owner[key] = dice.choice(NUMBERS_AS_TEXT)
    else:
        owner[key] = copy.deepcopy(dice.choice(VALUES))
    return document
