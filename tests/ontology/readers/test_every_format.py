"""The same faulty little ontology, written in every format that can express it."""

import gzip
import json
import shutil
import socket

import numpy as np
import pytest
from invented import snomed, umls
from invented.world import write_rows

from spacy_simtext import Linker, Ontology, SimtextError, SimtextWarning

NAMES = {1: "Gout", 5: "Arthritis", 6: "Asthma", 7: "Cough"}
# A cycle, a loop, and a parent that is not declared. Besides, 2 is another id of 1, 3 is replaced by 1, 4 is obsolete.
LINKS = [(1, 5), (5, 1), (6, 6), (7, 8)]
OBO = "http://purl.obolibrary.org/obo/"


def obo(folder):
    stanzas = [f"id: X:{a}\nname: {NAMES[a]}\nis_a: X:{b}" + "\nalt_id: X:2" * (a == 1) for a, b in LINKS]
    stanzas += ["id: X:3\nis_obsolete: true\nreplaced_by: X_1", "id: X:4\nname: Vapours\nis_obsolete: true"]
    (folder / "x.obo").write_text("".join(f"[Term]\n{stanza}\n\n" for stanza in stanzas))
    return "X:{}"


def table(folder):
    rows = [("id", "name", "parents", "alt ids", "obsolete", "replaced by")]
    rows += [(f"X:{a}", NAMES[a], f"X:{b}", "X:2" * (a == 1), "", "") for a, b in LINKS]
    write_rows(
        folder / "x.csv", [*rows, ("X:3", "", "", "", "true", "X:1"), ("X:4", "Vapours", "", "", "yes", "")], ",", "\n"
    )
    return "X:{}"


def obographs(folder):
    def node(number, label, **meta):
        return {"id": f"{OBO}X_{number}", "lbl": label, "type": "CLASS", "meta": meta}

    nodes = [node(number, name) for number, name in NAMES.items()]
    nodes[0]["meta"]["basicPropertyValues"] = [{"pred": "http://x.example/oboInOwl#hasAlternativeId", "val": "X:2"}]
    nodes.append(node(3, None, deprecated=True, basicPropertyValues=[{"pred": f"{OBO}IAO_0100001", "val": "X_1"}]))
    edges = [{"sub": f"{OBO}X_{a}", "pred": "is_a", "obj": f"{OBO}X_{b}"} for a, b in LINKS]
    graph = {"nodes": [*nodes, node(4, "Vapours", deprecated=True)], "edges": edges}
    (folder / "x.json").write_text(json.dumps({"graphs": [graph]}, indent=1))
    return "X:{}"


def owl(folder):
    bodies = {a: f'<rdfs:label>{NAMES[a]}</rdfs:label><rdfs:subClassOf rdf:resource="{OBO}X_{b}"/>' for a, b in LINKS}
    bodies[1] += "<obo:hasAlternativeId>X:2</obo:hasAlternativeId>"
    bodies[3] = f'<owl:deprecated>true</owl:deprecated><obo:IAO_0100001 rdf:resource="{OBO}X_1"/>'
    bodies[4] = "<owl:deprecated>true</owl:deprecated><rdfs:label>Vapours</rdfs:label>"
    classes = "\n".join(f'<owl:Class rdf:about="{OBO}X_{number}">{body}</owl:Class>' for number, body in bodies.items())
    (folder / "x.owl").write_text(
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#"\n'
        f'xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:obo="{OBO}">\n{classes}\n</rdf:RDF>'
    )
    return "X:{}"


def rrf(folder):
    atoms = [umls.atom(f"C000000{number}", name, "MSH", number) for number, name in NAMES.items()]
    rows = {
        "MRCONSO": [*atoms, umls.atom("C0000004", "Vapours", "MSH", 4, suppress="O")],
        "MRREL": [row for a, b in LINKS for row in umls.link(f"C000000{a}", "CHD", "isa", f"C000000{b}", "MSH")],
        "MRCUI": [(f"C000000{old}", "2098AA", "SY", "", "", f"C000000{old - 1}", "Y") for old in (3, 2)],
    }
    umls.write_umls(folder, rows)
    return "UMLS:C000000{}"


def rf2(folder):
    names = NAMES | {4: "Vapours"}
    rows = {
        "concepts": [(number, int(number in NAMES), snomed.PRIMITIVE) for number in range(1, 8)],
        "descriptions": [(f"1{n}", 1, n, "en", snomed.SYNONYM, name, snomed.CASE) for n, name in names.items()],
        "relationships": [(f"2{a}", 1, a, b, 0, snomed.IS_A, snomed.INFERRED, snomed.SOME) for a, b in LINKS],
        "associations": [(f"3{old}", 1, snomed.SAME_AS, old, old - 1) for old in (3, 2)],
    }
    snomed.write_snomed(folder, rows)
    return "SNOMEDCT:{}"


def athena(folder):
    header = (
        "concept_id concept_name invalid_reason concept_code domain_id vocabulary_id concept_class_id standard_concept"
    )
    concepts = [
        (n, NAMES.get(n, "Vapours"), "" if n in NAMES else "D", n, "Condition", "V", "C", "S") for n in range(1, 8)
    ]
    write_rows(folder / "CONCEPT.csv", [header.split(), *concepts], "\t", "\n")
    links = [(a, b, "Is a", "") for a, b in LINKS] + [(old, old - 1, "Concept replaced by", "") for old in (3, 2)]
    header = "concept_id_1 concept_id_2 relationship_id invalid_reason"
    write_rows(folder / "CONCEPT_RELATIONSHIP.csv", [header.split(), *links], "\t", "\n")
    return "OMOP:{}"


@pytest.fixture(params=[obo, table, obographs, owl, rrf, rf2, athena], ids=lambda writer: writer.__name__)
def release(request, tmp_path, monkeypatch):
    """The release's folder, and a function from a concept's number to its id."""
    monkeypatch.setattr(socket, "socket", lambda *args, **kwargs: pytest.fail("A reader opened a socket."))
    (folder := tmp_path / "release").mkdir()
    return folder, request.param(folder).format


def files_of(folder):
    return [file for file in folder.rglob("*") if file.is_file()]


def test_cycles_and_undeclared_parents_load_with_a_warning(release):
    folder, id_of = release
    with pytest.warns(SimtextWarning) as caught:
        ontology = Ontology.load(folder)
    assert any("cycle" in str(warning.message) and id_of(5) in str(warning.message) for warning in caught)
    assert any("undeclared" in str(warning.message) and id_of(8) in str(warning.message) for warning in caught)
    ids = [id_of(number) for number in NAMES]
    assert [mention.concept for mention in Linker(ontology).link("gout, arthritis, asthma, cough")] == ids
    assert sorted(len(ontology.ancestors(id_)) for id_ in ids) == [1, 1, 1, 2]
    for measure in ("wup", "lin", "lch", "semsim"):
        assert np.isfinite(ontology.similarity_matrix(ids, ids, measure)).all()


def test_obsolete_and_alternative_ids(release, build):
    folder, id_of = release
    ontology = build(folder)
    for number in (2, 3):
        assert ontology.resolve(id_of(number)) == id_of(1)
        assert ontology.similarity(id_of(number), id_of(1)) == 1
    with pytest.raises(SimtextError, match="obsolete"):
        ontology.resolve(id_of(4))
    with pytest.raises(SimtextError, match="Unknown"):
        ontology.resolve(id_of(9))
    assert Linker(ontology).link("vapours") == []


def test_zipped_and_gzipped_releases_give_the_same(release, build, tmp_path):
    folder, _ = release
    plain = build(folder).fingerprint
    assert build(shutil.make_archive(tmp_path / "download", "zip", tmp_path, folder.name)).fingerprint == plain
    for file in files_of(folder):
        file.with_name(f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes()))
        file.unlink()
    assert build(folder).fingerprint == plain
    assert build(shutil.make_archive(tmp_path / "download", "zip", folder)).fingerprint == plain


def test_byte_order_mark_windows_line_ends_and_blank_lines_change_nothing(release, build):
    folder, _ = release
    plain = build(folder).fingerprint
    for file in files_of(folder):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\r", b"").replace(b"\n", b"\r\n") + b"\r\n\r\n")
    assert build(folder).fingerprint == plain


def test_a_cut_off_gzip_or_zip_is_named(release, build, tmp_path):
    folder, _ = release
    archive = shutil.make_archive(tmp_path / "download", "zip", folder)
    with open(archive, "r+b") as file:  # noqa: PTH123
        file.truncate(100)
    with pytest.raises(SimtextError, match=r"download\.zip: .*cut short"):
        build(archive)
    file = max(files_of(folder), key=lambda file: file.stat().st_size)
    file.with_name(f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes())[:-20])
    file.unlink()
    with pytest.raises(SimtextError, match=rf"{file.name}\.gz: .*cut short"):
        build(folder)


def test_old_mac_line_ends_give_the_same_or_are_refused(release, build):
    folder, id_of = release
    plain, file = build(folder).fingerprint, max(files_of(folder), key=lambda file: file.stat().st_size)
    file.write_bytes(file.read_bytes().replace(b"\r", b"").replace(b"\n", b"\r"))
    if id_of(1).startswith("X"):
        assert build(folder).fingerprint == plain
    else:
        with pytest.raises(SimtextError, match=f"{file.name}:1: the lines end in CR alone"):
            build(folder)
