"""Words that deny another word: "nonsmoker", "untreated", "painless", "afebrile"."""

import re
from collections.abc import Sequence

from spacy_simtext.text.frequencies import bundled_counts
from spacy_simtext.text.scanning import hash_strings

# Most words with these prefixes deny nothing, so those that do are listed.
_LISTED = {
    prefix + word: word
    for prefix, words in {
        "a": "cellular cyanotic febrile symptomatic traumatic typical vascular",
        "an": "icteric ovulatory",
        "im": "mature mobile palpable",
        "in": """accurate active adequate appropriate competent complete curable direct effective eligible frequent
            operable sensitive significant soluble tolerant voluntary""",
        "ir": "regular reversible",
    }.items()
    for word in words.split()
} | {"apyrexial": "febrile"}
_AFFIXED = re.compile(r"(?:non|un)([a-z]{4,})|([a-z]{4,})less")
_LOOK_ALIKES = frozenset(
    """nonsense unless unlike uncover uncovered uncovering unraveling breathless countless doubtless listless
    regardless restless stainless wireless""".split()
)


def denied_words(forms: Sequence[str]) -> dict[int, str]:
    """By their places among these normal forms, the words that they deny."""
    listed = {at: _LISTED[form] for at, form in enumerate(forms) if form in _LISTED}
    found = {
        at: match[1] or match[2]
        for at, form in enumerate(forms)
        if (form.startswith(("non", "un")) or form.endswith("less"))
        and form not in _LOOK_ALIKES
        and (match := _AFFIXED.fullmatch(form))
    }
    if not found:
        return listed
    # "Unilateral" denies nothing, since "ilateral" is no word.
    counts = bundled_counts("form").of(hash_strings([*found.values()])).tolist()
    return listed | {at: word for (at, word), count in zip(found.items(), counts, strict=True) if count}
