"""The phrases that open and close the scope of a negation."""

from spacy_simtext.text.function_words import PREPOSITIONS

# FORWARD and BACKWARD cues negate a stretch of words; NEXT, PREFIX and SUFFIX cues one word.
# A BARRIER ends a scope, and so does a VERB once the scope holds something.
# AFFIRMING takes its own clause out of a scope. JOINING may start a new clause.
# NEUTRAL phrases only look like cues. An UNCHANGED phrase negates its own last word: "no increase".
FORWARD, BACKWARD, NEXT, PREFIX, SUFFIX, BARRIER, VERB, AFFIRMING, JOINING, NEUTRAL, UNCHANGED = range(1, 12)


def _phrases(text: str) -> list[str]:
    return [phrase.strip() for phrase in text.split(",")]


def _joined(firsts: str, seconds: str) -> list[str]:
    return [f"{first} {second}" for first in _phrases(firsts) for second in _phrases(seconds)]


_NOT = "not, never, doesnt, didnt, dont, hasnt, havent, hadnt, isnt, wasnt, arent, werent"
_FOUND = "seen, found, observed, detected, present, identified, noted, reported, evident, demonstrated, confirmed"
_HAVE = """have, has, had, show, develop, developed, experience, experienced, report, reveal, exhibit, demonstrate,
    cause, induce, produce, find, detect, observe, complain of, suffer from, associated with, consistent with,
    suggestive of, diagnosed with, take, taking, taken, receive, received, in, on"""
_NOBODY = ["none", *_joined("no, none of the", "patient, patients, subject, subjects, participant, participants")]
_DOUBT = """cannot be, cant be, can not be, could not be, couldnt be, not, not been, not be, not yet, not yet been,
    to be, should be, must be, not entirely, not completely, cannot be entirely, cannot be completely"""
_CHANGE = """change, changes, increase, decrease, reduction, improvement, difference, differences, effect, worsening,
    relief, resolution"""

CUES = {
    FORWARD: [
        *_phrases("""no, without, neither, nor, denies, denied, deny, denying, absence of, lack of, lacks, lacked,
            lacking, free of, free from, negative for, no longer, rules out, ruled out for, none of, w o"""),
        *_joined("is, are, was, were", "negative for"),
        *_joined(", ".join(_NOBODY), "had, developed, experienced, reported, showed"),
        *_joined("no, without", "evidence for, evidence of, history of, sign of, signs of, complaints of"),
        *_joined("no", "concern for, suspicion for, evidence to suggest, findings to suggest"),
        *_joined(_NOT, _HAVE),
        *_joined("failed to, fails to", "show, reveal, demonstrate, develop"),
    ],
    BACKWARD: [
        *_phrases("""ruled out, was excluded, is excluded, been excluded, absent, is negative, was negative,
            were negative, are negative, was denied, is denied, did not occur, did not develop"""),
        *_joined(_NOT, _FOUND),
        *_joined("not been", _FOUND),
    ],
    NEXT: [*_phrases(_NOT), "none", "cannot", "cant", "failed to", "fails to"],
    UNCHANGED: _joined("no, without", _CHANGE),
    PREFIX: ["non"],
    SUFFIX: ["free", "negative"],
    BARRIER: [
        *sorted(PREPOSITIONS - {"of", "without", "out", "up"}),
        *_phrases("""but, however, although, though, yet, whereas, while, which, who, whom, that, when, where, because,
            apart from, aside from, other than, due to, secondary to, only, just, still, then, so, now, if, unless,
            he, she, they, we, i, it, there, positive for, following, cause of, causes of, etiology of, source of"""),
    ],
    VERB: _phrases("""is, are, was, were, has, have, had, developed, develops, reports, reported, complains, complained,
        presents, presented, shows, showed, revealed, admits, endorses, received, takes, experienced, occurred,
        causes, leads, occurs, underwent, may, can, could, will, would, should, did, does"""),
    AFFIRMING: _phrases("present, persists, persisted, persist, continues, remains, is present, was present"),
    JOINING: ["and"],
    NEUTRAL: [
        *_phrases("""not only, not necessarily, not certain, whether or not, no doubt, without doubt, gram negative,
            with or without, with and without, no matter, not otherwise, not elsewhere, false negative,
            triple negative, not know, not known, not clear, not sure, evidence for, lack of appetite,
            lack of energy"""),
        *_joined(_DOUBT, "ruled out, excluded"),
        *_joined("cannot, cant, not", "rule out, exclude"),
    ],
}

# Within a cue, these say no more than "no" does, unlike "cause" or "increase".
HOLLOW_WORDS = _phrases(
    f"""{_FOUND}, denies, denied, deny, denying, absence, absent, lack, lacks, lacked, lacking, free, negative, rules,
    ruled, excluded, evidence, sign, signs, complaints, complain, failed, fails, show, reveal, demonstrate, non,
    longer"""
)

# Words are numbered from 1, so that 0 can stand for any other word.
CUE_WORDS = {
    word: number
    for number, word in enumerate(sorted({w for cues in CUES.values() for cue in cues for w in cue.split()}), 1)
}
