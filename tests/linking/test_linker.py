import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_simtext import Linker, SimtextError


def labels(linker, text):
    return [mention.label for mention in linker.link(text)]


@pytest.fixture(scope="module")
def bundled():
    return Linker()


def test_offsets_count_the_original_characters(bundled):
    (mention,) = bundled.link("  🙂 Conﬁrmed asthma")
    assert mention[:5] == (13, 19, "asthma", "MESH:D001249", "Asthma")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("heart attack", ["Myocardial Infarction"]),
        ("MI", ["Myocardial Infarction"]),
        ("type 2 diabetes mellitus", ["Diabetes Mellitus, Type 2"]),
        ("type II diabetes mellitus", ["Diabetes Mellitus, Type 2"]),
        ("β-thalassemia, beta thalassemia, beta–thalassemia", ["beta-Thalassemia"] * 3),
        ("α-thalassemia", ["alpha-Thalassemia"]),
        ("preeclampsia; pre-eclampsia", ["Pre-Eclampsia"] * 2),
        ("Pain, chest", ["Chest Pain"]),
        ("pain in the chest", ["Chest Pain"]),
        ("hypertensive", ["Hypertension"]),
        ("a popular treatise", []),
        ("breast and ovarian cancer", ["Breast Neoplasms", "Ovarian Neoplasms"]),
        ("lung, breast or ovarian cancer", ["Lung Neoplasms", "Breast Neoplasms", "Ovarian Neoplasms"]),
        ("cancer of the breast and ovary", ["Breast Neoplasms", "Ovarian Neoplasms"]),
        ("hepatitis B or C", ["Hepatitis B", "Hepatitis C"]),
        ("heart failure and gout", ["Heart Failure", "Gout"]),
        ("heart. Failure", ["Heart"]),
        ("morphine sulfate", ["Morphine"]),
        ("penicillin allergy", ["Penicillins", "Drug Hypersensitivity"]),
        ("nephrotoxicity", ["Kidney Diseases"]),
        ("Blood potassium decreased", ["Hypokalemia"]),
        ("gout leads to a disease", ["Gout"]),
        ("", []),
        ("antibiotics for flu", ["Anti-Bacterial Agents", "Influenza, Human"]),
        ("convulsions, orthopnoea and bruising", ["Seizures", "Dyspnea", "Contusions"]),
        ("stomach ache; heart burn; night sweats", ["Abdominal Pain", "Heartburn", "Hyperhidrosis"]),
        ("Keytruda (pembrolizumab)", ["pembrolizumab"] * 2),
        ("Pt has CKD", ["Renal Insufficiency, Chronic"]),
        ("adult respiratory distress syndrome", ["Respiratory Distress Syndrome"]),
        ("GI bleeding and cerebral ischemia", ["Gastrointestinal Hemorrhage", "Brain Ischemia"]),
        ("The crude, luminal and planar values rose", []),
        ("My dad was mad about the dress, the ham and the chat", []),
        ("a pain syndrome in healthy women on sitagliptin", ["Pain", "Women", "Sitagliptin Phosphate"]),
        ("DRESS", ["Drug Hypersensitivity Syndrome"]),
        ("a rare but complete and hydrophobic one", []),
    ],
)
def test_bundled_links(bundled, text, expected):
    assert labels(bundled, text) == expected


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("No rash, nausea or headache, but cough persists. Pneumonia cannot be ruled out.", "rash nausea headache"),
        ("Denies fever, cough is present", "fever"),
        ("There was no fever, and asthma was worse", "fever"),
        ("No fever or cough was seen", "fever cough"),
        ("Gout and asthma were ruled out; fever", "Gout asthma"),
        ("no fever in those with gout", "fever"),
        ("It does not have gout but has asthma", "gout"),
        ("Aspirin did not reduce pain", ""),
        ("no change in asthma", ""),
        ("not only gout", ""),
        ("migraine without aura", ""),
        ("non-diabetic and pain-free, with gout", "pain"),
        ("gout (no fever) and asthma", "fever"),
        ("Fever: no. Cough: yes", "Fever"),
        ("gout with or without fever", ""),
        ("Ultrasound was negative for gallstones but showed ascites", "gallstones"),
        ("Ultrasound was negative. Ascites", "Ultrasound"),
        ("None of the patients developed hepatitis. No patient had nausea", "hepatitis nausea"),
        ("cough w/o fever. Edema: none. Gout", "fever Edema"),
        ("Adverse events, none serious, included headache and nausea", ""),
        ("No reduction of pain. No relief of headache", ""),
        ("No concern for sepsis. No clear evidence for gout. Not in pain", "sepsis gout pain"),
        ("lack of appetite and a rash", ""),
        ("no pain, just fatigue", "pain"),
        ("Without insulin, diabetes causes ketosis", "insulin"),
        ("He did not take insulin and developed ketosis", "insulin"),
    ],
)
def test_negation(bundled, text, negated):
    assert [mention.text for mention in bundled.link(text) if mention.negated] == negated.split()


def test_the_cue_is_given_as_written(bundled):
    assert [m.cue for m in bundled.link("No evidence of gout; asthma was Ruled Out; fever")] == [
        "No evidence of",
        "Ruled Out",
        None,
    ]


def test_an_abbreviation_means_what_its_own_text_says(bundled):
    texts = [
        "Multiple sclerosis (MS) began. MS relapsed.",
        "MS (mitral stenosis) was seen. MS worsened.",
        "Multiple sclerosis (MS), then mitral stenosis (MS): MS.",
        "A made-up score (MS) rose. MS fell.",
    ]
    found = [[m.label for m in mentions if m.text == "MS"] for mentions in bundled.link_many(texts)]
    sclerosis, stenosis = "Multiple Sclerosis", "Mitral Valve Stenosis"
    assert found == [[sclerosis] * 2, [stenosis] * 2, [sclerosis, stenosis, stenosis], []]


def test_the_abbreviation_of_a_salt_with_its_own_name_means_that_salt(bundled):
    texts = ["Megestrol acetate (MA) was given. MA helped.", "Morphine sulfate (MS) was given."] * 200
    found = {tuple(mention.label for mention in mentions) for mentions in bundled.link_many(texts)}
    assert found == {("Megestrol Acetate",) * 3, ("Morphine",) * 2}


def test_headings_alone_match_british_spellings_and_plurals(ontology_of):
    headings = ["Diarrhea", "Ischemia", "Abscess", "Headache", "Measles"]
    linker = Linker(ontology_of(dict.fromkeys(headings, ())))
    assert labels(linker, "diarrhoea, ischaemia, abscesses, headaches, measles") == headings


def test_acronyms_go_by_case(ontology_of):
    linker = Linker(
        ontology_of(dict.fromkeys(["Immunodeficiency|AIDS", "Leukemia|ALL", "Asthma", "Emphysema|COPD"], ()))
    )
    found = [(m.text, m.label) for m in linker.link("Rest aids all patients with AIDS, ALL or ASTHMA.")]
    assert found == [("AIDS", "Immunodeficiency"), ("ALL", "Leukemia"), ("ASTHMA", "Asthma")]
    assert labels(linker, "ALL PATIENTS had copd") == ["Emphysema"]


def test_other_concepts_settle_an_ambiguous_name(ontology_of):
    ontology = ontology_of(
        {"Infection": [], "Coryza|cold": ["Infection"], "Influenza": ["Infection"]}
        | {"Weather": [], "Chill|cold": ["Weather"], "Frost": ["Weather"]}
    )
    found = Linker(ontology).link_many(["a cold after influenza", "frost and cold"])
    assert [[m.label for m in mentions] for mentions in found] == [["Coryza", "Influenza"], ["Frost", "Chill"]]


def test_order_matters_where_a_name_has_a_direction(ontology_of):
    linker = Linker(ontology_of({"Left to right shunt": []}))
    assert (labels(linker, "left-to-right shunts"), labels(linker, "right to left shunt")) == (
        ["Left to right shunt"],
        [],
    )


def test_a_broad_synonym_does_not_link(ontology_of):
    assert labels(Linker(ontology_of({"Gout": []}, names=[("X:Gout", "arthritis", "broad")])), "arthritis") == []


def test_longest_shortest_and_nested():
    assert labels(Linker(), "lung cancer") == ["Lung Neoplasms"]
    assert labels(Linker(prefer="shortest"), "lung cancer") == ["Lung", "Neoplasms"]
    assert labels(Linker(nested=True), "lung cancer") == ["Lung", "Lung Neoplasms", "Neoplasms"]


def test_filters():
    text = "Aspirin, tumor necrosis factor, asthma and acute myocardial infarction"
    assert labels(Linker(types=["Chemical"]), text) == ["Aspirin"]
    assert labels(Linker(under=["MESH:D012140"]), text) == ["Asthma"]
    assert labels(Linker(types="disease", sources=["MESH"]), text) == ["Asthma", "Myocardial Infarction"]
    with pytest.raises(SimtextError, match='Did you mean "disease"'):
        Linker(types=["diseases"])


def test_typos_are_read_only_when_asked(bundled):
    text = "pnuemonia, myocardail infarcton and a raisin"
    assert labels(bundled, text) == []
    found = [(m.text, m.label, m.rule) for m in Linker(typos=True).link(text)]
    assert found == [("pnuemonia", "Pneumonia", "typo"), ("myocardail infarcton", "Myocardial Infarction", "typo")]


PIECES = "no|gout|breast|and|ovarian cancer|multiple sclerosis|(MS)|MS|of the|aspirin|allergy|sulfate|ruled out"
PIECES += "|,|.|(|)|-|a|\n"


@given(st.lists(st.lists(st.sampled_from(PIECES.split("|")), max_size=12).map(" ".join), max_size=6), st.booleans())
def test_a_text_links_the_same_in_any_batch(texts, nested):
    linker = Linker(nested=nested)
    together = list(linker.link_many(texts))
    assert together == [linker.link(text) for text in texts]
    for text, mentions in zip(texts, together, strict=True):
        assert all(mention.text == text[mention.start : mention.end] != "" for mention in mentions)
        assert [mention.start for mention in mentions] == sorted(mention.start for mention in mentions)


@given(st.lists(st.sampled_from(["alef", "bet", "gimel", "dalet"]), max_size=9))
def test_nested_matches_are_every_run_that_is_a_name(runs, words):
    names = {"alef", "alef bet", "bet gimel", "gimel dalet"}
    text = " ".join(words) + " unknown"
    spans = [(i, j) for i in range(len(words)) for j in range(i + 1, len(words) + 1)]
    expected = [run for i, j in spans if (run := " ".join(words[i:j])) in names]
    assert labels(Linker(runs, nested=True), text) == expected


@pytest.fixture(scope="module")
def runs(ontology_of):
    return ontology_of(dict.fromkeys(["alef", "alef bet", "bet gimel", "gimel dalet"], ()))


def test_threads_and_copies_agree(bundled):
    texts = [f"No gout{number} or asthma in word{'x' * number}" for number in range(200)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(bundled.link, texts)) == list(pickle.loads(pickle.dumps(bundled)).link_many(texts))


def test_one_string_is_not_taken_for_many_texts(bundled):
    with pytest.raises(SimtextError, match="Put it in a list"):
        list(bundled.link_many("gout"))
