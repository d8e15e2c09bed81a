import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_simtext import SimtextError
from spacy_simtext.ontology.concepts import IDS_WORTH_A_KERNEL
from spacy_simtext.ontology.repeats import without_repeats


@given(st.lists(st.text("aé:1\0", max_size=3), min_size=1), st.integers(1, 40))
def test_every_id_keeps_its_place(ids, n_expected):
    fewer, places = without_repeats(ids, n_expected)
    assert [fewer[place] for place in places] == ids
    assert len(fewer) == len(set(ids)) or len(set(ids)) > n_expected


def test_a_long_list_gives_the_rows_and_errors_of_a_short_one(chest):
    ids = list(chest)
    long = ids * IDS_WORTH_A_KERNEL
    assert chest.rows(long).tolist() == chest.rows(ids).tolist() * IDS_WORTH_A_KERNEL
    for wrong in ("X:none", "two\nlines", None):
        with pytest.raises(SimtextError, match=f'Unknown concept "{wrong}"'):
            chest.rows([*long, wrong])
