from spacy_simtext import concept_measure


@concept_measure("halving")
def halving(pairs):
    """Halves with each step of the path."""
    return 0.5**pairs.path_length
