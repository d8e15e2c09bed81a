import json
from pathlib import Path

import pytest
from scipy import stats

from spacy_simtext.files.tables import read_table

PAIRS = """text1,text2,score,cui1,cui2
asthma,asthma,4,X:3,X:3
asthma,pneumonia,3,X:3,C0032285
asthma,gout,1,X:3,X:5
asthma,aspirin,0,X:3,X:6
sore toe,sore toes,4,C9999999,X:5
"""
GOLD = """1|t|Asthma and gout after aspirin.
1|a|Asthma, then a chest infection.
1\t0\t6\tAsthma\tDisease\tX:3
1\t22\t29\taspirin\tChemical\t6
1\t31\t37\tAsthma\tDisease\tX:3
1\t46\t61\tchest infection\tDisease\tC0032285|X:99
"""


def test_pairs_on_texts(simtext, lungs):
    run = simtext("evaluate", "pairs", "-", "-m", "wup,lesk", *lungs, "--json", "--scores", "s.csv", stdin=PAIRS)
    wup, lesk = run.records
    scores = [1, 2 / 3, 2 / 5, 0, 0]
    assert read_table("s.csv").numbers("similarity_wup") == pytest.approx(scores)
    assert (wup["coverage"], lesk["coverage"], lesk["n_common"]) == (4 / 5, 1, 4)
    assert wup["pearson"] == pytest.approx(stats.pearsonr(scores, [4, 3, 1, 0, 4]).statistic)
    assert wup["pearson_low"] < wup["pearson"] < wup["pearson_high"]
    assert wup["spearman_common"] == pytest.approx(1)


def test_pairs_on_ids_turns_a_distance_round(simtext, lungs):
    run = simtext("evaluate", "pairs", "-", "--ids", "-m", "rada", *lungs, "--json", "--scores", "s.tsv", stdin=PAIRS)
    assert (run.records[0]["coverage"], run.records[0]["spearman_common"]) == (4 / 5, pytest.approx(1))
    assert read_table("s.tsv").texts("distance") == ["0.0", "2.0", "3.0", "inf", ""]
    assert '"lungs" lacks 1 of the 5 codes: "C9999999"' in run.err


def test_pairs_without_a_header(simtext, lungs):
    table = "asthma,asthma,4\nasthma,pneumonia,3\nasthma,gout,1\n"
    (row,) = simtext("evaluate", "pairs", "-", "--no-header", "-m", "wup", *lungs, stdin=table).rows
    assert (row["n_pairs"], row["spearman"]) == ("3", "1.0")


@pytest.mark.parametrize(
    ("table", "arguments", "message"),
    [
        (PAIRS.replace(",3,", ",n/a,"), [], 'standard input:3: "score" must be a number'),
        (PAIRS + "Mean,,2.4,,\n", [], "standard input:7: a rated pair needs two texts"),
        (PAIRS, ["--gold", "scor"], 'Did you mean "score"'),
        (PAIRS, ["--ids", "-m", "hybrid"], "compares texts"),
        (PAIRS, ["--scores", "a.csv", "-o", "a.csv"], "cannot take two tables"),
        ("text1,text2,score\n", [], "at least 3"),
        ("id1,id2,score\n", [], "pass --ids"),
    ],
)
def test_bad_pairs(simtext, lungs, table, arguments, message):
    run = simtext("evaluate", "pairs", "-", *arguments, *lungs, stdin=table)
    assert run.code == 1 and message in run.err


def counts(run):
    return {row["type"]: (row["n_gold"], row["n_found"], row["n_right"]) for row in run.records}


def test_linking_by_type(simtext, lungs):
    run = simtext("evaluate", "linking", "-", *lungs, "--json", "--errors", "errors.csv", stdin=GOLD)
    assert counts(run) == {"Chemical": (1, 1, 1), "Disease": (3, 2, 1), "all": (4, 3, 2)}
    assert run.records[-1]["f1"] == pytest.approx(4 / 7)
    assert "lacks 1 of the gold ids, such as X:99" in run.err
    errors = [(row["error"], row["concept"]) for row in read_table("errors.csv").rows]
    assert errors == [("missed", "X:4"), ("missed", "X:99"), ("spurious", "X:5")]


def test_linking_filtered(simtext, lungs):
    command = ("evaluate", "linking", "-", *lungs, "--json")
    assert counts(simtext(*command, "--type", "chemical", stdin=GOLD)) == {"Chemical": (1, 1, 1)}
    renamed = GOLD.replace("Disease", "Finding")
    assert counts(simtext(*command, "--mention-type", "finding", "--under", "X:2", stdin=renamed)) == {"all": (3, 1, 1)}
    assert 'Did you mean "Disease"' in simtext(*command, "--mention-type", "diseas", stdin=GOLD).err


@pytest.fixture
def collection(tmp_path):
    def lines(texts):
        return "".join(json.dumps({"_id": text[0], "text": text}) + "\n" for text in texts)

    (tmp_path / "corpus.jsonl").write_text(lines(["asthma", "pneumonia", "gout", "nothing"]))
    (tmp_path / "queries.jsonl").write_text(lines(["asthma"]))
    (tmp_path / "qrels.tsv").write_text("query-id\tcorpus-id\tscore\na\ta\t2\na\tp\t1\na\tg\t0\n")
    return tmp_path


def test_thresholds(simtext, lungs, collection):
    # By wup the documents score 1, 2/3, 2/5 and 0, and the first two are relevant.
    run = simtext("evaluate", "thresholds", collection, "-m", "wup,ancestors", *lungs, "--json", "--plot", "roc.png")
    found = [(r["threshold"], r["tpr"], r["fpr"], r["precision"], r["best"]) for r in run.records[:4]]
    assert found[:3] == [(0.3, 1, 1 / 2, 2 / 3, False), (0.5, 1, 0, 1, False), (0.7, 1 / 2, 0, 1, False)]
    assert found[3] == (pytest.approx(2 / 3), 1, 0, 1, True)
    assert (run.records[0]["auc"], run.records[0]["spearman_ancestors"]) == pytest.approx((1, 1))
    assert Path("roc.png").read_bytes().startswith(b"\x89PNG")


def test_thresholds_on_judged_pairs_only(simtext, lungs, collection):
    command = ("evaluate", "thresholds", collection, "-m", "wup", "--judged", *lungs)
    assert simtext(*command, "--threshold", "0.3").rows[0]["fpr"] == "1.0"
    assert "from 0 to 1" in simtext(*command, "--threshold", "30").err
    (collection / "qrels.tsv").write_text("query-id\tcorpus-id\tscore\na\ta\t1\n")
    assert "every pair is judged relevant" in simtext(*command).err
