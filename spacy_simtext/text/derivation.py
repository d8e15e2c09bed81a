"""Derived forms: the root that a noun shares with its adjective, and the parts of classical compounds."""

from typing import NamedTuple


def _table(text: str) -> dict[str, str]:
    """From entries such as "kidney:renal,nephric", each listed form to the word before the colon."""
    return {form: entry.split(":")[0] for entry in text.split() for form in entry.split(":")[1].split(",")}


# Adjectives that no suffix rule leads back to their noun.
NOUN_OF = _table("""
    kidney:renal liver:hepatic heart:cardiac lung:pulmonary,pulmonic stomach:gastric brain:cerebral
    eye:ocular,ophthalmic skin:cutaneous,dermal mouth:oral nose:nasal tooth:dental bone:osseous,bony
    breast:mammary tongue:lingual joint:articular vein:venous muscle:muscular nerve:neural ear:aural,otic
    abdomen:abdominal chest:thoracic spleen:splenic pancreas:pancreatic testis:testicular
    ventricle:ventricular vesicle:vesicular follicle:follicular clavicle:clavicular mandible:mandibular
    tubule:tubular nodule:nodular valve:valvular pharynx:pharyngeal larynx:laryngeal esophagus:esophageal
    phalanx:phalangeal meninx:meningeal cortex:cortical cervix:cervical femur:femoral face:facial
    atrium:atrial anus:anal ileum:ileal fetus:fetal virus:viral fever:febrile,feverish,pyrexial
    urine:urinary gland:glandular cell:cellular eyelid:palpebral bile:biliary obesity:obese anxiety:anxious
    diabetes:diabetic pregnancy:pregnant coma:comatose nausea:nauseated,nauseous delirium:delirious
    dementia:demented pain:painful dizziness:dizzy deafness:deaf jaundice:jaundiced
    mania:manic syncope:syncopal paralysis:paralyzed tuberculosis:tuberculous infection:infectious,infected
    inflammation:inflammatory,inflamed swelling:swollen rigidity:rigid weakness:weak stiffness:stiff
""")

# Families of suffixes. Alone, an adjective stands for a noun only if they share one: "anemic" for "anemia",
# but not "optimal" for "optimism".
GREEK, LATIN, ACTION, IRREGULAR = 1, 2, 4, 8

# suffix: (what the root keeps of it, families)
ADJECTIVE_SUFFIXES = {
    **dict.fromkeys(("ic", "ical", "iac"), ("", GREEK)),
    **dict.fromkeys(("al", "ial", "eal", "ar", "ous", "ious", "ary", "ian"), ("", LATIN)),
    **{"otic": ("os", GREEK), "itic": ("itis", GREEK), "etic": ("es", GREEK), "ytic": ("ys", GREEK)},
    "static": ("stas", GREEK),
    **{"astic": ("as", GREEK), "ptic": ("ps", GREEK), "ctic": ("x", GREEK), "matic": ("m", GREEK)},
    **{"cytic": ("cyt", GREEK), "blastic": ("blast", GREEK), "spastic": ("spast", GREEK), "istic": ("", GREEK)},
    **{"matous": ("m", LATIN), "sive": ("s", ACTION), "tive": ("t", ACTION), "tory": ("t", ACTION)},
    **{"ated": ("at", ACTION), "ating": ("at", 0), "ed": ("", 0), "ing": ("", 0), "tional": ("t", 0)},
    **{"ent": ("en", 0), "ant": ("an", 0)},
}
NOUN_SUFFIXES = {
    **dict.fromkeys(("ia", "a", "us"), ("", GREEK | LATIN)),
    **dict.fromkeys(("y", "is"), ("", GREEK)),
    **dict.fromkeys(("um", "ium"), ("", LATIN)),
    **dict.fromkeys(("e", "ity", "icity", "ality", "ism", "ness", "ment", "ement"), ("", 0)),
    **{"itis": ("itis", GREEK), "sion": ("s", ACTION), "tion": ("t", ACTION)},
    **dict.fromkeys(("ence", "ency"), ("en", 0)),
    **dict.fromkeys(("ance", "ancy"), ("an", 0)),
    # These tell chemicals apart, so they stay whole.
    **{suffix: (suffix, 0) for suffix in ("ate", "ide", "ite", "ane", "ene", "one", "ase", "ose", "ole")},
}
# Alone, these seldom mean their noun: "hydrophobic" is not of rabies, and "cervical" may be of the neck.
FALSE_FRIENDS = frozenset(
    "aseptic callous cervical exhaustive glossary hydrophobic inflated pensive planar radial viscous".split()
)
MIN_ROOT_LENGTH = 4
MIN_MEDICAL_ISM_LENGTH = 11  # "thromboembolism" is the noun of its adjective, and "organism" is not

# The halves of compounds such as "nephrotoxicity" and "myalgia".
FIRST_PARTS = _table("""
    kidney:nephro,nephr liver:hepato,hepat heart:cardio,card stomach:gastro,gastr muscle:myo,my,myos
    nerve:neuro,neur joint:arthro,arthr ear:oto,ot skin:dermato,dermat,dermo spleen:spleno,splen
    brain:encephalo,encephal eye:oculo,ophthalmo retina:retino,retin pancreas:pancreat,pancreato
    breast:masto,mast tongue:glosso,gloss nose:rhino,rhin vein:phlebo,phleb artery:arterio,arter
    lung:pneumo,pneumon colon:colo,col tooth:odonto,odont tendon:tendino,tendin,tendon
""")
LAST_PARTS = _table("""
    toxicity:toxicity,toxic pain:algia,dynia disease:pathy enlargement:megaly inflammation:itis hemorrhage:rrhagia
""")

# What is too high or too low in "hyperkalemia", "hypoglycemia" and "neutropenia".
BLOOD_SUBSTANCES = _table("""
    potassium:kal sodium:natr calcium:calc magnesium:magnes phosphate:phosphat chloride:chlor glucose:glyc
    cholesterol:cholesterol triglycerides:triglycerid lipids:lipid bilirubin:bilirubin albumin:albumin urate:uric
    ammonia:ammon prolactin:prolactin insulin:insulin homocysteine:homocystein protein:protein
""")
BLOOD_CELLS = _table("neutrophil:neutro platelet:thrombocyto leukocyte:leuko lymphocyte:lympho granulocyte:granulocyto")

_ROMAN = ("i", "ii", "iii", "iv", "", "vi", "vii", "viii", "ix", "", "xi", "xii", "xiii")  # "v" and "x" are letters too
_NUMERALS = {numeral: str(value) for value, numeral in enumerate(_ROMAN, 1) if numeral}
_COMPOUNDS = {first + last: (noun, head) for first, noun in FIRST_PARTS.items() for last, head in LAST_PARTS.items()}
_IRREGULAR_NOUNS = frozenset(NOUN_OF.values())
_RULES = [
    (suffix, kept, families, suffix in ADJECTIVE_SUFFIXES)
    for suffix, (kept, families) in sorted((ADJECTIVE_SUFFIXES | NOUN_SUFFIXES).items(), key=lambda s: -len(s[0]))
]
# Up to three last letters, and the rules that may fit a word which ends in them, longest first.
_RULES_BY_ENDING = {last[-3:]: [rule for rule in _RULES if last.endswith(rule[0][-3:])] for last, *_ in _RULES}


class Derivation(NamedTuple):
    root: str
    families: int
    is_adjective: bool


def derive(lemma: str) -> Derivation:
    """The root of a singular normal form: the same for "stenosis" and "stenotic", or "kidney" and "renal"."""
    if lemma in NOUN_OF:
        return Derivation(derive(NOUN_OF[lemma]).root, 0 if lemma in FALSE_FRIENDS else IRREGULAR, True)
    if lemma == "healthy":  # healthy women are not women's health
        return Derivation(lemma, 0, True)
    irregular = IRREGULAR if lemma in _IRREGULAR_NOUNS else 0
    rules = _RULES_BY_ENDING.get(lemma[-3:]) or _RULES_BY_ENDING.get(lemma[-2:]) or _RULES_BY_ENDING.get(lemma[-1:], [])
    for suffix, kept, families, is_adjective in rules:
        if lemma.endswith(suffix) and len(lemma) - len(suffix) + len(kept) >= MIN_ROOT_LENGTH:
            if suffix == "ism" and len(lemma) >= MIN_MEDICAL_ISM_LENGTH:
                families = GREEK
            elif lemma in FALSE_FRIENDS:
                families = 0
            return Derivation(lemma[: -len(suffix)] + kept, families | irregular, is_adjective and not irregular)
    return Derivation(_NUMERALS.get(lemma, lemma), irregular, False)


def compound_parts(lemma: str) -> tuple[str, str] | None:
    """The plain words behind a classical compound: ("kidney", "toxicity") for "nephrotoxicity"."""
    return _COMPOUNDS.get(lemma)


# Words that names use for one another. They are too loose to be synonyms alone, and safe beside other words.
NEAR_SYNONYMS = _table("""
    disease:disorder,illness neoplasm:tumor,cancer,malignancy,neoplasia injury:damage hemorrhage:bleeding,bleed
    abnormality:abnormal,anomaly,malformation,defect pain:ache dysfunction:impairment,impaired
    increased:increase,elevated,raised,elevation,high decreased:decrease,reduced,diminished,low,lowered
    enlargement:enlarged hereditary:inherited,familial poisoning:intoxication infarction:infarct
    deficiency:deficit child:childhood,pediatric agent:drug tachycardia:tachyarrhythmia fever:pyrexia
""")
# Heads with the broader head that may stand in where no name has their own: kidney damage is a kidney disease.
BROADER_HEADS = _table("""
    disease:injury,toxicity,dysfunction,disturbance,lesion,abnormality,insufficiency
    neoplasm:carcinoma,adenocarcinoma
""")

SALTS = """
    acetate besylate bitartrate bromide calcium citrate dihydrochloride dipropionate disodium fumarate gluconate hcl
    hydrobromide hydrochloride maleate mesylate monohydrate palmitate potassium propionate sodium succinate sulfate
    tartrate valerate
""".split()
