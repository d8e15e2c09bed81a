import random

import pytest
from invented.meddra import Pt, write_meddra

from spacy_simtext import SimtextError, SimtextWarning, TermList

pytestmark = pytest.mark.filterwarnings("ignore:Nothing", "ignore:.*smq_.* has no rows")


def test_a_term_with_two_codes_and_two_socs_counts_once(tmp_path):
    paths = [("Sickness", "Gut signs", "Gut"), ("Malaise", "Body signs", "General")]
    release = write_meddra(tmp_path, [Pt(11, "Nausea", paths, [(12, "Nausea", True)])], version="9.1")
    (found,) = TermList(["Nausea"], release).expand("Nausea")
    assert (found.term, found.code, found.count, found.details) == ("Nausea", "11", 1, {"soc": "Gut", "version": "9.1"})


def test_llts_resolve_and_other_terms_stay(meddra):
    terms = TermList(["hives", "Urticaria", "Kidney shutdown", "19100004", "Sore toe"], meddra)
    assert [(entry.term, entry.count) for entry in terms.entries] == [
        ("Urticaria", 2),
        ("Acute kidney injury", 1),
        ("Myocardial infarction", 1),
        ("Sore toe", 1),
    ]
    assert [entry.term for entry in terms.unmatched] == ["Sore toe"]


def test_all_pts_are_the_list_and_events_add_counts(meddra, tmp_path):
    (tmp_path / "events.csv").write_text(
        "subject,term,pt code\n1,Hives,\n2,mistyped,19000012\n3,Sore toe,\n4,,19000014\n5,,\n"
    )
    with pytest.warns(SimtextWarning, match=r'2 terms, listed 2 times.*not in MedDRA 99.0.*"Sore toe" \(line 4\)'):
        terms = TermList.from_meddra(meddra, events=tmp_path / "events.csv")
    assert len(terms) == 15
    assert {entry.term: entry.count for entry in terms.entries if entry.count} == {"Urticaria": 2, "Nausea": 1}


def test_a_grouping_is_not_a_broader_term(meddra):
    terms = TermList.from_meddra(meddra)
    reasons = {found.term: found.reason for found in terms.expand(seeds=["Nausea"])}
    assert reasons["Ménière's disease"] == "same HLT as seed Nausea: General complaints"
    assert not any("narrower" in found.reason for found in terms.expand("Stomach complaints"))


def test_an_llt_names_its_pt(meddra):
    best = TermList.from_meddra(meddra).expand("Kidney shutdown")[0]
    assert (best.term, best.scope, best.reason) == ("Acute kidney injury", "narrow", "synonym of Kidney shutdown")


def test_an_smq_seeds_with_its_scopes_and_is_marked_if_algorithmic(meddra):
    terms = TermList.from_meddra(meddra)
    with pytest.warns(SimtextWarning, match=r"algorithmic \(A or \(B and C\)\)"):
        seeded = {found.term: found.scope for found in terms.expand(smq="severe allergy") if found.reason == "SMQ term"}
    assert seeded == {"Anaphylaxis": "narrow", "Dyspnea": "broad", "Urticaria": "broad"}
    with pytest.raises(SimtextError, match=r'Did you mean "Liver damage \(SMQ\)"'):
        terms.expand(smq="Liver damages")


def test_meaningless_hlts_leave_the_bundled_knowledge_in_place(events, tmp_path):
    draw = random.Random(0)
    pts = [Pt(code, term, [(f"Set {draw.randrange(12)}", "Sets", "All")]) for code, term in enumerate(events.terms, 1)]
    loaded = TermList.from_meddra(write_meddra(tmp_path, pts))
    for name in ("Hepatitis", "Kidney failure", "Arrhythmia"):
        plain = {found.term: found.score for found in events.expand(name)}
        assert {found.term: found.score for found in loaded.expand(name)} == pytest.approx(plain, abs=0.05)


def test_only_meddra_is_a_list():
    with pytest.raises(SimtextError, match="no MedDRA release"):
        TermList.from_meddra(None)
