import json
import sys

import pytest

from spacy_simtext import Linker, Ontology, SimtextError, SimtextWarning, ontology_reader
from spacy_simtext.ontology.model import Name, Source, TypedRelation
from spacy_simtext.ontology.readers import Records, formats
from spacy_simtext.ontology.readers.codes import cross_reference, curie, relation_name
from spacy_simtext.ontology.readers.wordnet import find_wordnet, open_wordnet

OBO = r"""format-version: 1.4
data-version: 2099-01-01
import: http://x.example/other.obo
property_value: terms:license "CC0" xsd:string

[Term]
id: X:1
name: disease ! the root

[Term]
id: X:2
name: gout\: acute {source="x ! y"} ! a comment
def: "Say \"ouch\"! {twice}\nThen rest." [PMID:1]
synonym: "podagra" EXACT layperson []
synonym: "arthritis" BROAD []
synonym: "tophus" []
xref: UMLS_CUI:C0018099 "Gout"
xref: MSH:D006073 {source="x"}
xref: SNOMEDCT_US_2023_03_01:90560007
xref: https://x.example/gout
is_a: X:1 {inferred="true"} ! disease
relationship: RO:1 X:1
intersection_of: X:1
intersection_of: RO:1 UBERON:7 ! joint

[Typedef]
id: RO:1
name: Finding site

[Instance]
id: X:3
name: my gout
"""


@pytest.mark.parametrize(
    ("written", "id_"),
    [
        ("http://purl.obolibrary.org/obo/HP_0000001", "HP:0000001"),
        ("http://purl.obolibrary.org/obo/NCIT_C17425", "NCIT:C17425"),
        ("http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#C3211", "NCIT:C3211"),
        ("http://www.orpha.net/ORDO/Orphanet_10", "Orphanet:10"),
        ("http://purl.bioontology.org/ontology/MSH/D006073", "MESH:D006073"),
        ("http://x.example/clinic.owl#Type_2", "clinic:Type_2"),
        ("X_1", "X:1"),
        ("X:1_2", "X:1_2"),
    ],
)
def test_ids_from_iris(written, id_):
    assert curie(written) == id_


def test_usual_spellings():
    assert [cross_reference(code) for code in ("C0018099", "MedDRA:1", "see also", "MSH:")] == [
        "UMLS:C0018099",
        "MEDDRA:1",
        None,
        None,
    ]
    assert {relation_name(label) for label in ("Finding site", "findingSite", "Finding_Site")} == {"finding_site"}


def test_obo_syntax(build, write):
    ontology = build(write("x.obo", OBO))
    assert ontology.sources == (Source("x", "2099-01-01", "CC0"),)
    assert ontology.label("X:1") == "disease"
    kinds = {"gout: acute": "preferred", "podagra": "exact", "arthritis": "broad", "tophus": "related"}
    assert ontology.names_with_kinds("X:2") == tuple(map(Name, kinds, kinds.values()))
    assert ontology.definition("X:2") == 'Say "ouch"! {twice}\nThen rest.'
    assert ontology.codes("X:2") == ("X:2", "UMLS:C0018099", "MESH:D006073", "SNOMEDCT:90560007")
    assert ontology.parents("X:2") == ("X:1",)
    assert ontology.definition_parts("X:2") == ("X:1", "UBERON:7")
    assert TypedRelation("finding_site", "UBERON:7", 0) in ontology.relations("X:2")
    assert "X:3" not in ontology and "RO:1" not in ontology
    assert build(write("renamed.txt", OBO)).fingerprint == ontology.fingerprint


@pytest.mark.parametrize(
    ("end", "line"), [('synonym: "pod', 14), ("synon", 14), ("intersection_of: X:1\nintersection_of:", 24)]
)
def test_cut_off_obo_names_the_line(build, write, end, line):
    with pytest.raises(SimtextError, match=rf"x\.obo:{line}: .*cut off"):
        build(write("x.obo", OBO[: OBO.index(end) + len(end)]))


@pytest.mark.parametrize(
    "text",
    [
        "id,name,synonyms,parents\n001,illness,,\n2,joint,,\n3,gout,podagra|gouty toe,001|2\n",
        'My terms\n\nCode;Label;Synonym;Parent ID\n001;illness;;\n\n2;joint;;\n3; gout ;"podagra; gouty toe";001, 2\n',
        "ID\tTerm\tSynonyms\tParent\n001\tillness\n2\tjoint\n3\tgout\tpodagra\tIllness\n3\tgout\tgouty toe\tjoint\n",
        '{"id": "001", "name": "illness"}\n{"id": 2, "name": "joint"}\n'
        '{"id": 3, "name": "gout", "synonyms": ["podagra", "gouty toe"], "parents": ["001", 2]}\n',
    ],
)
def test_tables_as_people_write_them(build, write, text):
    ontology = build(write("terms.txt" if text[0] == "{" else "terms.csv", text))
    assert list(ontology) == ["001", "2", "3"]
    assert ontology.names("3") == ("gout", "podagra", "gouty toe")
    assert ontology.parents("3") == ("001", "2")


def test_table_faults(build, write):
    with pytest.raises(SimtextError, match=r'terms\.csv:3: this row has no "id"'):
        build(write("terms.csv", "id,name\n1,gout\n,asthma\n"))
    odd = write("terms.csv", "key,wording,remark\n1,gout,old\n")
    with pytest.raises(SimtextError, match="--column"):
        build(odd)
    ontology = build(odd, columns=["key", "wording"])
    assert ontology.label("1") == "gout"
    assert '"remark"' in next(iter(ontology.folder.manifest["skipped"]))


def test_obo_graphs(build, write):
    x = "http://purl.obolibrary.org/obo/X_{}".format
    meta = {"definition": {"val": "Ouch."}, "synonyms": [{"pred": "hasNarrowSynonym", "val": "podagra"}]}
    graph = {
        "nodes": [
            *({"id": x(number), "lbl": name, "type": "CLASS"} for number, name in ((1, "disease"), (2, "joint"))),
            {"id": x(3), "lbl": "gout", "type": "CLASS", "meta": meta | {"xrefs": [{"val": "MSH:D1"}]}},
            {"id": x(9), "lbl": "Has Site", "type": "PROPERTY"},
        ],
        "edges": [{"sub": x(3), "pred": x(9), "obj": x(2)}],
        "logicalDefinitionAxioms": [
            {"definedClassId": x(3), "genusIds": [x(1)], "restrictions": [None, {"propertyId": x(9), "fillerId": x(2)}]}
        ],
    }
    ontology = build(write("x.json", json.dumps({"graphs": [graph]})))
    assert (len(ontology), ontology.definition("X:3"), ontology.codes("X:3")) == (3, "Ouch.", ("X:3", "MESH:D1"))
    assert ontology.names_with_kinds("X:3")[1] == Name("podagra", "narrow")
    assert (ontology.parents("X:3"), ontology.definition_parts("X:3")) == (("X:1",), ("X:1", "X:2"))
    assert ontology.relations("X:3") == (TypedRelation("has_site", "X:2", 0),)
    with pytest.raises(SimtextError, match=r"x\.json:2: .*cut off"):
        build(write("x.json", '{"graphs": [\n{"nodes'))
    with pytest.raises(SimtextError, match="not OBO Graphs"):
        build(write("x.json", '{"graphs": [{"nodes": [1]}]}'))


OWL = """<?xml version="1.0"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#"
  xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xml:base="http://x.example/x.owl"
  xmlns:ready="http://www.lesfleursdunormal.fr/static/_downloads/owlready_ontology.owl#">
<owl:Ontology rdf:about="http://x.example/x.owl">
  <owl:imports rdf:resource="IMPORTED"/><ready:python_module>planted</ready:python_module>
</owl:Ontology>
<owl:ObjectProperty rdf:about="#p1"><rdfs:label>inheres in</rdfs:label></owl:ObjectProperty>
<owl:Class rdf:about="#OrganChange"><rdfs:subClassOf rdf:resource="http://www.w3.org/2002/07/owl#Thing"/></owl:Class>
<owl:Class rdf:about="#c1">
  <rdfs:label xml:lang="fr">petit rein</rdfs:label><rdfs:label xml:lang="en">small kidney</rdfs:label>
  <owl:equivalentClass><owl:Restriction><owl:onProperty rdf:resource="#hasPart"/><owl:someValuesFrom><owl:Class>
    <owl:intersectionOf rdf:parseType="Collection">
      <rdf:Description rdf:about="#Small"/>
      <owl:Restriction><owl:onProperty rdf:resource="#p1"/><owl:someValuesFrom rdf:resource="#Kidney"/>
      </owl:Restriction>
      <owl:Class><owl:complementOf rdf:resource="#Absent"/></owl:Class>
    </owl:intersectionOf>
  </owl:Class></owl:someValuesFrom></owl:Restriction></owl:equivalentClass>
</owl:Class>
<rdf:Description rdf:about="#c1"><rdfs:subClassOf rdf:resource="#OrganChange"/></rdf:Description>
<owl:Axiom><owl:annotatedSource rdf:resource="#c1"/><rdfs:label>no class</rdfs:label></owl:Axiom>
</rdf:RDF>
"""


def test_owl_with_a_nested_definition(build, write):
    ontology = build(write("x.owl", OWL))
    assert set(ontology) == {"x:OrganChange", "x:c1", "x:Small", "x:Kidney"}
    assert (ontology.label("x:OrganChange"), ontology.names("x:c1")) == ("Organ Change", ("small kidney",))
    assert ontology.parents("x:c1") == ("x:OrganChange",)
    assert ontology.definition_parts("x:c1") == ("x:Small", "x:Kidney")
    assert {(link.relation, link.target) for link in ontology.relations("x:c1")} == {
        ("has_part", "x:Small"),
        ("inheres_in", "x:Kidney"),
    }
    assert build(write("x.owl", OWL), language="fr").names("x:c1") == ("petit rein",)


def test_owl_follows_no_import_and_runs_no_module(write, tmp_path, monkeypatch):
    write("planted.py", "raise AssertionError('The module that the ontology names was run.')")
    monkeypatch.syspath_prepend(tmp_path)
    other = write("other.owl", OWL.replace("#c1", "#Imported"))
    with pytest.warns(SimtextWarning, match="Imports are not followed"):
        ontology = Ontology.load(write("x.owl", OWL.replace("IMPORTED", other.as_uri())))
    assert "x:c1" in ontology and "x:Imported" not in ontology and "planted" not in sys.modules


def test_owl_xml(build, write):
    text = """<Ontology xmlns="http://www.w3.org/2002/07/owl#" ontologyIRI="http://x.example/x.owl">
    <Prefix name="rdfs" IRI="http://www.w3.org/2000/01/rdf-schema#"/>
    <Declaration><Class IRI="#Gout"/></Declaration><Declaration><Class IRI="#Illness"/></Declaration>
    <SubClassOf><Class IRI="#Gout"/><Class IRI="#Illness"/></SubClassOf>
    <AnnotationAssertion><AnnotationProperty abbreviatedIRI="rdfs:label"/><IRI>#Gout</IRI><Literal>podagra</Literal>
    </AnnotationAssertion></Ontology>"""
    ontology = build(write("x.owx", text))
    assert (ontology.parents("x:Gout"), ontology.label("x:Gout")) == (("x:Illness",), "podagra")


def test_owl_faults(build, write, monkeypatch):
    with pytest.raises(SimtextError, match=r"x\.owl:10: .*cut off"):
        build(write("x.owl", OWL[: OWL.index('"#c1"')]))
    with pytest.raises(SimtextError, match="Convert it to RDF/XML"):
        build(write("x.ttl", "@prefix owl: <http://www.w3.org/2002/07/owl#> ."))
    monkeypatch.setitem(sys.modules, "owlready2.rdfxml_2_ntriples", None)
    with pytest.raises(SimtextError, match=r"spacy-simtext\[owl\]"):
        build(write("x.owl", OWL))


def descriptor(code, name, trees, more=""):
    numbers = "".join(f"<TreeNumber>{tree}</TreeNumber>" for tree in trees)
    return (
        f"<DescriptorRecord><DescriptorUI>{code}</DescriptorUI><DescriptorName><String>{name}</String></DescriptorName>"
        f"<TreeNumberList>{numbers}</TreeNumberList>{more}</DescriptorRecord>\n"
    )


def test_mesh(build, write):
    concepts = """<ConceptList><Concept PreferredConceptYN="Y"><ConceptUI>M1</ConceptUI><ScopeNote>Ouch.\n</ScopeNote>
    <ConceptRelationList><ConceptRelation RelationName="NRW"><Concept1UI>M1</Concept1UI><Concept2UI>M2</Concept2UI>
    </ConceptRelation></ConceptRelationList><TermList><Term><String>Pain, Head</String></Term></TermList></Concept>
    <Concept PreferredConceptYN="N"><ConceptUI>M2</ConceptUI>
    <TermList><Term><String>Hemicrania</String></Term></TermList>
    </Concept></ConceptList>"""
    records = [
        descriptor("D1", "Pain", ["C10", "C23.1.1"]),  # under Headache in one tree, and above it in another
        descriptor("D2", "Headache", ["C10.1", "C23.1"], concepts),
        descriptor("D3", "Female", []),
    ]
    start = '<!DOCTYPE DescriptorRecordSet SYSTEM "absent.dtd">\n<DescriptorRecordSet>\n'
    desc = write("desc2099.xml", f"{start}{''.join(records)}</DescriptorRecordSet>")
    supp = write(
        "supp2099.xml",
        """<SupplementalRecordSet><SupplementalRecord SCRClass="3"><SupplementalRecordUI>C1</SupplementalRecordUI>
        <SupplementalRecordName><String>Rare ache</String></SupplementalRecordName>
        <HeadingMappedToList><HeadingMappedTo>
        <DescriptorReferredTo><DescriptorUI>*D2</DescriptorUI></DescriptorReferredTo></HeadingMappedTo>
        </HeadingMappedToList></SupplementalRecord></SupplementalRecordSet>""",
    )
    ontology = build(desc, supp)
    assert (len(ontology), ontology.sources[0].version, ontology.restricted) == (4, "2099", False)
    assert ontology.ancestors("C1") == ("MESH:C1", "MESH:D2", "MESH:D1")
    assert "cycle" in ontology.folder.manifest["warnings"][0]
    assert ontology.names_with_kinds("D2")[1:] == (Name("Pain, Head", "exact"), Name("Hemicrania", "narrow"))
    assert (ontology.definition("D2"), ontology.semantic_types("C1")) == ("Ouch.", ("disease",))
    with pytest.raises(SimtextError, match=r"desc2099\.xml:3: .*cut off"):
        build(write("desc2099.xml", start + records[0][:40]))
    with pytest.raises(SimtextError, match="not MeSH XML"):
        build(write("d2099.bin", "*NEWRECORD\nMH = Pain\n"))


def test_scispacy_knowledge_base(build, write):
    entities = [
        {
            "concept_id": "C0018099",
            "canonical_name": "Gout",
            "aliases": ["podagra"],
            "types": ["T047"],
            "definition": None,
        },
        {"concept_id": "own-1", "canonical_name": "Asthma", "aliases": []},
    ]
    ontology = build(write("kb.jsonl", "\n".join(map(json.dumps, entities))))
    assert [mention.concept for mention in Linker(ontology, types=["T047"]).link("podagra, asthma")] == [
        "UMLS:C0018099"
    ]
    assert build(write("kb.json", json.dumps(entities, indent=1))).fingerprint == ontology.fingerprint
    with pytest.raises(SimtextError, match=r"kb\.jsonl:2: an entity needs"):
        build(
            write("kb.jsonl", json.dumps(entities[0]) + '\n{"concept_id": "x", "canonical_name": "y", "aliases": "z"}')
        )


def write_wordnet(folder):
    """Three nouns, with no list of lexicographers' files, as Debian has it. Each synset is a line of 100 bytes."""
    lines = ["01 illness 0 000 | being ill", "02 gout 0 gouty_toe 0 001 @ 00000000 n 0000 | ouch"]
    lines.append("01 Black_Death 0 001 @i 00000000 n 0000 | a plague")
    offsets = {"black_death": 200, "gout": 100, "gouty_toe": 100, "illness": 0}
    folder.mkdir()
    for part in ("noun", "verb", "adj", "adv"):
        for name in (f"data.{part}", f"index.{part}", f"{part}.exc"):
            (folder / name).touch()
    (folder / "data.noun").write_bytes(
        "".join(f"{100 * at:08} 03 n {line:85}\n" for at, line in enumerate(lines)).encode()
    )
    (folder / "index.noun").write_text("".join(f"{word} n 1 0 1 0 {offset:08}\n" for word, offset in offsets.items()))
    return folder


def test_wordnet(build, tmp_path):
    ontology = build(folder := write_wordnet(tmp_path / "dict"))
    assert ontology.names("WN:gout.n.01") == ("gout", "gouty toe")
    assert set(ontology.children("WN:illness.n.01")) == {"WN:gout.n.01", "WN:black_death.n.01"}
    (folder / "data.noun").write_bytes((folder / "data.noun").read_bytes()[:130])
    with pytest.raises(SimtextError, match="cut off"):
        build(folder)


def test_installed_wordnet_opens():
    try:
        find_wordnet()
    except SimtextError as error:
        pytest.skip(str(error))
    assert "canine.n.02" in [synset.name() for synset in open_wordnet().synset("dog.n.01").hypernyms()]


def test_a_reader_of_ones_own(build, write, monkeypatch):
    monkeypatch.setattr(formats, "_readers", formats.formats())

    @ontology_reader("words", recognises=lambda release: release.find(r".*\.words"))
    def read_words(release, *, prefix="W"):
        with release.only(r".*\.words").open() as file:
            names = [(f"{prefix}:{number}", line, "preferred") for number, line in file.lines()]
        return Records.from_rows(
            [Source("words")], {"concepts": [(row[0], None, True) for row in names], "names": names}
        )

    path = write("my.words", "gout\nasthma\n")
    assert build(path, prefix="V").label("V:2") == "asthma"
    with pytest.raises(SimtextError, match='Did you mean "words"'):
        build(path, format="wods")
    with pytest.raises(SimtextError, match='"prefx" does not apply to words'):
        build(path, prefx="V")


def test_a_folder_of_several_releases_or_none(build, write, tmp_path):
    with pytest.raises(SimtextError, match="no terminology was found"):
        build(tmp_path)
    write("a.obo", OBO), write("b.obo", OBO)
    with pytest.raises(SimtextError, match=r"more than one release .*a\.obo.*b\.obo"):
        build(tmp_path)
    write("c.owl", OWL)
    with pytest.raises(SimtextError, match=r"several formats \(obo, owl\)"):
        build(tmp_path)
    assert "x:c1" in build(tmp_path, format="owl")
