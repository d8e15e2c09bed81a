import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_simtext import SimtextError
from spacy_simtext.text import scanning, traits
from spacy_simtext.text.derivation import derive
from spacy_simtext.text.frequencies import bundled_counts, common_spellings
from spacy_simtext.text.polarity import polarity
from spacy_simtext.text.spelling import normal_form, singular
from spacy_simtext.text.words import read_words

WORD = re.compile(r"[a-zA-Zé]+(?:'[stST](?![a-zA-Zé0-9β]))?|[0-9]+|β")


@given(st.lists(st.text("abstZé019β '-.,(\n🙂\ud800\0", max_size=30), max_size=5))
def test_words_are_those_of_a_regular_expression(texts):
    words = read_words(texts)
    for number, text in enumerate(texts):
        offset, at = words.character_starts[number], range(*words.text_starts[number : number + 2])
        found = [(words.start[i] - offset, words.end[i] - offset, words.spellings[words.spelling[i]]) for i in at]
        assert found == [(*match.span(), match[0]) for match in WORD.finditer(text)]
    assert len(set(words.spellings)) == len(words.spellings)


@pytest.mark.parametrize(
    ("text", "n_sentences"),
    [("Gout. Asthma", 2), ("E. coli", 1), ("2.5 mg", 1), ("heart\nfailure", 1), ("gout\nAsthma", 2), ("a\r\n\r\nb", 2)],
)
def test_sentence_breaks(text, n_sentences):
    assert (read_words([text]).gap[:-1] & scanning.BREAK > 0).sum() == n_sentences


def test_the_stored_counts_are_keyed_by_todays_hashes():
    """Fitted models and the bundled frequencies hold these hashes, so they may never change."""
    common, rare = bundled_counts("stem").of(read_words(["patients zzqx"]).per_word("stem"))
    assert (common > 5000, rare) == (True, 0)
    assert scanning.hash_strings(["", "gout"]).tolist() == [0, 13331707134015377641]


def test_forgetting_spellings_changes_nothing(monkeypatch):
    before = read_words(["Anaemic oedema"]).traits.tolist()
    monkeypatch.setattr(traits, "MAX_REMEMBERED", 0)
    assert read_words(["Anaemic oedema"]).traits.tolist() == before


def test_overlong_and_mistyped_texts_are_refused(monkeypatch):
    monkeypatch.setattr(scanning, "MAX_TEXT_LENGTH", 5)
    assert len(read_words(["gout", "gout"]).spelling) == 2
    with pytest.raises(SimtextError, match="6 characters; the limit is 5"):
        read_words(["asthma"])
    with pytest.raises(SimtextError, match="not NoneType"):
        read_words([None])


@pytest.mark.parametrize(
    "pair",
    """Haemorrhage:hemorrhage oedema:edema foetal:fetal apnoea:apnea coeliac:celiac tumours:tumor angiooedema:angioedema
    gastrooesophageal:gastroesophageal paraoesophageal:paraesophageal leucopenia:leukopenia fibres:fiber
    sulphate:sulfate hospitalised:hospitalized Sjögren's:sjogren β:beta Conﬁrmed:confirmed abscesses:abscess
    stenoses:stenosis bruises:bruise arteries:artery vertebrae:vertebra viruses:virus headaches:headache
    metastases:metastasis teeth:tooth doses:dose""".split(),
)
def test_spellings_of_one_word_meet(pair):
    first, second = (singular(normal_form(word)) for word in pair.split(":"))
    assert first == second


@pytest.mark.parametrize(
    "pair",
    "renal:kidney stenotic:stenosis arterial:artery anemic:anemia diabetic:diabetes epileptic:epilepsy ii:2".split(),
)
def test_derived_forms_share_a_root(pair):
    first, second = (derive(word).root for word in pair.split(":"))
    assert first == second


@pytest.mark.parametrize("pair", "hepatitis:hepatic sulfate:sulfide ethane:ethene arthritis:arthrosis x:10".split())
def test_different_words_keep_different_roots(pair):
    first, second = (derive(word).root for word in pair.split(":"))
    assert first != second


def test_polarity():
    assert polarity("hyperkalemia") == polarity("increased") == -polarity("neutropenia") != 0
    assert polarity("acute") == -polarity("chronic") != polarity("increased")
    assert polarity("hypothesis") == polarity("bradykinin") == 0


def test_cached_spellings_are_read_as_new_ones_are():
    spellings = common_spellings()[::40]
    remembered, worked_out = traits._Memory().look_up(spellings), traits._work_out(spellings)
    assert len(spellings) > 500
    assert remembered[0].tolist() == worked_out[0].tolist()
    assert remembered[1].tolist() == worked_out[1]
