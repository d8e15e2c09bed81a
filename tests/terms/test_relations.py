import gc
import random
from collections import Counter
from itertools import islice, permutations

import numpy as np
import pytest

from spacy_simtext import Ontology
from spacy_simtext.errors import SimtextError
from spacy_simtext.storage import ArrayFolder
from spacy_simtext.terms.exchanges import Exchanges
from spacy_simtext.terms.grammar import Grammar
from spacy_simtext.terms.index import MAX_SAME_WORDS, SubsetIndex
from spacy_simtext.terms.induction import synonym_classes
from spacy_simtext.terms.obo import obo_lines
from spacy_simtext.terms.parsing import parse_term
from spacy_simtext.terms.relations import Relation, find_relations
from spacy_simtext.terms.resources import MESH_SYNONYMS


def targets(source, others, **options):
    return {found.target for found in find_relations([source, *others], **options) if found.source == source}


@pytest.mark.parametrize(
    ("source", "target", "rule"),
    [
        ("muscle pain", "pain", "inclusion"),
        ("Hepatitis acute", "Hepatitis NOS", "inclusion"),
        ("Migraine without aura", "Migraine", "inclusion"),
        ("Non-small cell lung cancer", "Lung cancer", "inclusion"),
        ("Usher syndrome type 1B", "Usher syndrome type I", "inclusion"),
        ("beta-thalassemia", "thalassemia", "inclusion"),
        ("Chronic hepatitis B", "Hepatitis B", "inclusion"),
        ("cardiac valve disease", "cardiac disease", "insertion"),
        ("abscess of salivary gland", "gland abscess", "insertion+permutation"),
        ("cardiac valve disease", "heart disease", "insertion+derivation"),
        ("diabetic nephropathy", "kidney disease", "inclusion+derivation"),
        ("Neck cancer", "Head and neck cancer", "coordination"),
        ("Kidney disorder", "Renal and urinary disorders", "coordination+derivation"),
        ("Renal failure", "Renal or hepatic failure", "coordination"),
        ("Hypoplasia of the thumb", "Aplasia/Hypoplasia of the thumb", "coordination"),
        ("Nausea and vomiting", "Vomiting", "coordination"),
        ("Acute kidney failure", "Renal or hepatic failure", "coordination+inclusion+derivation"),
        ("severe muscle ache", "muscle pain", "inclusion+synonym:induced"),
    ],
)
def test_narrower(source, target, rule):
    assert find_relations([target, source]) == [Relation(source, target, "is_a", rule)]


@pytest.mark.parametrize(
    ("first", "second", "rule"),
    [
        ("Ischaemic strokes", "ISCHEMIC STROKE", "spelling"),
        ("Crohn's disease", "Crohn disease NOS", "spelling"),
        ("non-Hodgkin lymphoma", "Non Hodgkin's lymphoma", "spelling"),
        ("artery restenosis", "arterial restenosis", "derivation"),
        ("renal failure", "kidney failure", "derivation"),
        ("hepatic cyst", "liver cyst", "derivation"),
        ("uterine rupture", "uterus rupture", "derivation"),
        ("myalgia", "muscle pain", "derivation"),
        ("aorta coarctation", "coarctation of the aorta", "permutation"),
        ("Blood urea increased", "Increased blood urea", "permutation"),
        ("Diabetes Mellitus, Type 2", "type II diabetes mellitus", "permutation"),
        ("T-cell lymphoma", "Lymphoma, T-Cell", "permutation"),
        ("β-thalassemia", "Thalassaemia beta", "permutation"),
        ("Drug-induced liver injury", "Liver injury drug-induced", "permutation"),
        ("Stroke prevention", "Stroke, prevention of", "spelling"),
        ("Allergy to nuts", "nut allergy", "permutation"),
        ("nausea and vomiting", "vomiting and nausea", "permutation"),
        ("aortic coarctation", "coarctation of the aorta", "permutation+derivation"),
        ("hypoplastic thumb", "thumb hypoplasia", "permutation+derivation"),
        ("muscle pain", "muscle ache", "synonym:induced"),
        ("pain", "ache", "synonym:common"),
        ("heart attack", "myocardial infarction", "synonym:ontology"),
        ("heart attack risk", "myocardial infarction risk", "synonym:ontology"),
        ("bowel obstruction", "intestine obstruction", "synonym:wordnet"),
    ],
)
def test_same(first, second, rule):
    assert find_relations([first, second]) == [Relation(first, second, "synonym", rule)]
    assert find_relations([second, first]) == [Relation(second, first, "synonym", rule)]


@pytest.mark.parametrize(
    "pair",
    [
        "Stroke prevention|Stroke",
        "Stroke thromboprophylaxis|Stroke",
        "Stroke, prevention of|Stroke",
        "Family history of cancer|Cancer",
        "Hepatitis B virus|Hepatitis",
        "Seizure like phenomena|Seizure",
        "blood donor|donor blood",
        "haemorrhagic ulcer|ulcer haemorrhage",
        "Non-small cell lung cancer|Small cell lung cancer",
        "Non Hodgkin lymphoma|Hodgkin lymphoma",
        "Non-cardiac chest pain|Cardiac pain",
        "Migraine without aura|Migraine with aura",
        "Fever with no rash|Fever with rash",
        "No pain|Pain",
        "Without pain|Pain",
        "Pain free|Pain",
        "Absent reflex|Reflex",
        "Hepatitis B negative|Hepatitis B",
        "Pre-eclampsia|Eclampsia",
        "Blood urea increased|Blood urea decreased",
        "Hyperkalaemia|Hypokalaemia",
        "Low density lipoprotein increased|High density lipoprotein decreased",
        "left to right shunt|right to left shunt",
        "CD4/CD8 ratio|CD8/CD4 ratio",
        "Hepatitis B|Hepatitis C",
        "Type 1 diabetes|Type 2 diabetes",
        "Type 1 diabetes stage 2|Type 2 diabetes stage 1",
        "complex II deficiency type 1|complex I deficiency",
        "juvenile absence epilepsy 2|epilepsy 2",
        "Growth hormone deficiency|Growth deficiency",
        "Thyroid stimulating hormone deficiency|Thyroid deficiency",
        "Charcot-Marie-Tooth disease|Tooth disease",
        "Down syndrome|Syndrome",
        "Heat stroke|Stroke",
        "Retinitis pigmentosa|Retinitis",
        "Hearing aids|AIDS",
        "ileus perforation|ileum perforation",
        "Lung tumour|Lung cancer",
        "Shock|Convulsion",
        "corneal dystrophy|muscular dystrophy",
    ],
)
def test_unrelated(pair):
    assert find_relations(pair.split("|")) == []


def test_kinds_of_head():
    term, heads = "kaolin cephalin clotting time", ["cephalin clotting time", "clotting time", "time"]
    assert targets(term, heads) == set(heads)
    assert targets(term, heads, heads="maximal") == {"cephalin clotting time"}
    assert targets(term, heads, heads="minimal") == {"time"}


def test_rules_and_resources_can_be_chosen():
    source, others = "muscle pain", ["pain", "pain in muscle", "muscular pain", "muscle ache"]
    assert targets(source, others, rules=["inclusion"]) == {"pain"}
    assert targets(source, others, rules=["permutation"]) == {"pain in muscle"}
    assert targets(source, others, rules=["variants"]) == {"pain in muscle", "muscular pain"}
    assert targets(source, others, rules=["synonyms"]) == {"muscle ache"}
    assert targets(source, others, rules=["synonyms"], resources=[]) == set()
    with pytest.raises(SimtextError, match='Did you mean "wordnet"'):
        find_relations(others, resources=["wordnett"])


def test_own_synonyms_on_head_expansion_or_both(tmp_path):
    (table := tmp_path / "same.csv").write_text("tummy,upper belly\nache,sore spot,ouch\n")
    others = ["tummy ouch", "upper belly ache", "upper belly sore spot", "tummy itch"]
    for synonyms in (table, [("tummy", "upper belly"), ("ache", "sore spot", "ouch")]):
        assert targets("tummy ache", others, synonyms=synonyms, resources=[]) == set(others[:3])
    with pytest.raises(SimtextError, match="rows of synonyms"):
        find_relations(others, synonyms=["tummy", "belly"])


def test_synonyms_do_not_chain():
    found = find_relations(["blip pain", "blup pain"], synonyms=[("blip", "blop"), ("blop", "blup")])
    assert found == []


def test_pairs_come_from_the_loaded_ontology(tmp_path):
    names = ["leg zorp|leg blick", "arm zorp|arm blick", "leg wug|leg fep", "arm wug|arm fep", "toe wug", "toe fep"]
    rows = [f"X:{n},{both.partition('|')[0]},{both.partition('|')[2]}" for n, both in enumerate(names)]
    (path := tmp_path / "own.csv").write_text("\n".join(["id,name,synonyms", *rows]))
    terms = ["ear zorp", "ear blick", "ear wug", "ear fep", "leg wug scar", "leg fep scar"]
    # "wug" and "fep" tell two concepts apart, so they are exchanged only within the names that have them.
    assert find_relations(terms, path) == [
        Relation("ear zorp", "ear blick", "synonym", "synonym:induced"),
        Relation("leg wug scar", "leg fep scar", "synonym", "synonym:ontology"),
    ]


def test_the_bundled_synonym_index_is_up_to_date():
    """If this fails, words are read in a new way: run scripts/build_term_lexicon.py."""
    stored = ArrayFolder.open(MESH_SYNONYMS, kind="synonyms", version=1).arrays["codes"]
    fresh = synonym_classes(Ontology.load(), Grammar()).codes
    assert np.isin(fresh, stored).mean() > 0.999


def test_a_full_wordnet_knows_more(monkeypatch):
    from spacy_simtext.ontology.readers import wordnet

    def open_in_part(path, open_whole=wordnet.open_wordnet):
        """Going through all of it takes a quarter of a minute."""
        reader = open_whole(path)
        senses = reader.all_synsets
        reader.all_synsets = lambda pos: [*islice(senses(pos), 500), *reader.synsets("car", pos)]
        return reader

    monkeypatch.setattr(wordnet, "open_wordnet", open_in_part)
    try:
        folder = wordnet.find_wordnet()
    except SimtextError as error:
        pytest.skip(str(error))
    terms = ["car accident", "automobile accident"]
    assert find_relations(terms, resources=["wordnet"]) == []
    assert find_relations(terms, resources=["wordnet"], wordnet=folder) == [
        Relation(*terms, "synonym", "synonym:wordnet")
    ]


def test_own_rules_add_to_the_bundled_ones(tmp_path):
    (path := tmp_path / "mine.toml").write_text(
        '[parsing]\nmodifiers = ["flare up"]\n[derivation]\npairs = "pedal:foot"'
    )
    assert targets("Gout flare up", ["Gout"]) == set()
    assert targets("Gout flare up", ["Gout"], grammar=path) == {"Gout"}
    assert targets("pedal ulcer", ["foot ulcer"], grammar=path) == {"foot ulcer"}


def test_blanks_repeats_and_case():
    assert find_relations(["", "Muscle PAIN ", "pain", "  ", "pain", "PAIN", "the"]) == [
        Relation("Muscle PAIN ", "pain", "is_a", "inclusion"),
        Relation("Muscle PAIN ", "PAIN", "is_a", "inclusion"),
        Relation("pain", "PAIN", "synonym", "spelling"),
    ]
    assert find_relations([]) == find_relations([""]) == []
    assert gc.isenabled()


@pytest.mark.parametrize(
    ("terms", "message"), [("pain", "one string"), (["pain", None], "Term 2"), (["pain", "x" * 501], "Term 2: .* 501")]
)
def test_bad_terms(terms, message):
    with pytest.raises(SimtextError, match=message):
        find_relations(terms)


def test_repeated_and_reordered_words_do_not_explode():
    assert len(find_relations(["pain " * n for n in (100, 50, 1)])) == 3
    shuffled = [" ".join(order) + " pain" for order in permutations(["dull", "mild", "acute", "focal", "left", "deep"])]
    assert len(shuffled) <= len(find_relations(shuffled)) <= len(shuffled) * MAX_SAME_WORDS


@pytest.mark.parametrize("seed", range(5))
def test_the_index_finds_what_all_pairs_would(seed):
    rng, words = random.Random(seed), "pain cyst ulcer rash skin bone".split()
    terms = [parse_term(" ".join(rng.choices(words, k=rng.randint(1, 5)))) for _ in range(60)]
    expected = [
        (i, j)
        for i, source in enumerate(terms)
        for j, target in enumerate(terms)
        if Counter(target.lemmas) <= Counter(source.lemmas) and source.lemmas[source.head_at] in target.lemmas
    ]
    assert list(SubsetIndex(terms, Exchanges(Grammar.load(), {})).within(terms)) == expected


@pytest.mark.parametrize("seed", range(10))
def test_any_list_gives_each_pair_one_relation_and_a_loadable_ontology(seed, tmp_path):
    rng = random.Random(seed)
    words = "pain ache myalgia heart attack renal kidney acute non of and or / without type 2 B , ( ) ! NOS".split()
    terms = list(dict.fromkeys(" ".join(rng.choices(words, k=rng.randint(1, 6))) for _ in range(300)))
    found = find_relations(terms)
    pairs = [frozenset((relation.source, relation.target)) for relation in found]
    assert len(found) > 100 and len(set(pairs)) == len(pairs)
    assert all(len(pair) == 2 and pair <= set(terms) for pair in pairs)
    (path := tmp_path / "terms.obo").write_text("".join(obo_lines(terms, found)))
    ontology = Ontology.load(path)
    assert {name for concept in ontology for name in ontology.names(concept)} == set(terms)
