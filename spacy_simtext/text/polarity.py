"""Words that point in a direction, or name one of two opposites."""

# Each axis lists the words of one pole and of the other. An entry with a hyphen is a prefix or a suffix.
AXES = {
    "amount": (
        """increase increased increasing elevate elevated elevation raise raised rise rising high higher excess
        excessive gain enhance enhanced enhancement upregulate upregulated upregulation overexpression overexpressed
        more greater larger longer above overactive prolonged prolongation accelerated
        hyper- tachy- -cytosis -megaly polyuria polydipsia""",
        """decrease decreased decreasing reduce reduced reducing reduction low lower lowered lowering fall fell drop
        decline declined diminish diminished loss deficiency deficient depletion depleted downregulate downregulated
        downregulation less fewer smaller shorter below underactive shortened hypo- brady- -penia -penic oliguria""",
    ),
    "effect": (
        "activate activated activation stimulate stimulated stimulation promote promoted agonist",
        "inhibit inhibited inhibition inhibitor suppress suppressed suppression inactivation inactivated antagonist",
    ),
    "outcome": ("improve improved improvement better", "worsen worsened worsening worse aggravated deterioration"),
    "result": ("positive -positive", "negative -negative"),
    "normality": ("normal", "abnormal"),
    "course": ("acute", "chronic"),
    "behaviour": ("malignant", "benign"),
    "side": ("left", "right"),
    "size": ("large macro-", "small micro-"),
    "time": (
        "before preoperative pretreatment prenatal antenatal antepartum premenopausal",
        "after postoperative posttreatment postnatal postpartum postmenopausal",
    ),
    "acidity": ("acidosis acidemia", "alkalosis alkalemia"),
    "vessel width": ("vasodilation vasodilatation", "vasoconstriction"),
}
AMOUNT = 1

# These only look as if they had a direction.
_NEUTRAL = tuple(
    """hypothes hypothet hypothal hypophy hypophar hypogloss hypochond hypoderm hypospad hypoxanth hypogastr hypericum
    bradykinin microsc microb microorg microrna microarray microgram macrophag macrolid endocytosis exocytosis
    phagocytosis""".split()
)

_SIGNED = {
    entry: sign * number
    for number, poles in enumerate(AXES.values(), 1)
    for sign, pole in zip((1, -1), poles, strict=True)
    for entry in pole.split()
}
_PREFIXES = tuple(entry[:-1] for entry in _SIGNED if entry.endswith("-"))
_SUFFIXES = tuple(entry[1:] for entry in _SIGNED if entry.startswith("-"))


def polarity(lemma: str) -> int:
    """+n or -n for the two poles of the nth axis, else 0: 1 for "hyperglycemia", -1 for "decreased"."""
    if lemma in _SIGNED:
        return _SIGNED[lemma]
    if lemma.startswith(_PREFIXES) and not lemma.startswith(_NEUTRAL):
        return next(_SIGNED[f"{prefix}-"] for prefix in _PREFIXES if lemma.startswith(prefix))
    if lemma.endswith(_SUFFIXES) and not lemma.startswith(_NEUTRAL):
        return next(_SIGNED[f"-{suffix}"] for suffix in _SUFFIXES if lemma.endswith(suffix))
    return 0
