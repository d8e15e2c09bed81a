"""What an ontology knows of terms: the concept that each one is, and those that it mentions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from spacy_simtext.kernel import Array
from spacy_simtext.linking.linker import Linker
from spacy_simtext.linking.matches import IS_EXACT
from spacy_simtext.ontology.ontology import Ontology
from spacy_simtext.ontology.sets import Sets, starts_of
from spacy_simtext.text.traits import FUNCTION
from spacy_simtext.text.words import read_words

UNALIGNED = -1


@dataclass(frozen=True, slots=True)
class Alignment:
    """Matrices have a row for each term and a column for each concept of the ontology."""

    ontology: Ontology
    rows: Array  # the concept that the whole term names, or UNALIGNED
    mentions: sparse.csr_array  # the share of the term's meaning that each mention has
    ancestors: sparse.csr_array  # the same shares, for the mentioned concepts and all above them
    background: Array  # the sum of the mentions' shares times the mean vector of their ancestors


def concept_of_code(ontology: Ontology, code: str | None) -> str | None:
    """A bare number could be anybody's code, so it counts only in an ontology of one source."""
    if not code or (code.isdecimal() and len(ontology.sources) > 1):
        return None
    found = ontology.find(code)
    return found[0] if len(found) == 1 else None


def align(
    terms: Sequence[str], concepts: Sequence[str | None], linker: Linker, *, not_broader: Array | None = None
) -> Alignment:
    """Terms take the given `concepts`, and are linked by name where those are None.

    The rows in `not_broader` do not count as ancestors.
    """
    ontology, n = linker.ontology, len(terms)
    words = read_words(terms)
    links = linker.link_words(words)
    is_content = words.per_word("flags") & FUNCTION == 0
    weights = np.linalg.norm(ontology.vectors.words(words.forms), axis=1)[words.spelling]
    n_before, weight_before = starts_of(is_content), np.append(0, np.cumsum(weights * is_content, dtype=float))
    owners = np.arange(n).repeat(np.diff(links.text_starts))
    is_whole = n_before[links.stop] - n_before[links.first] == np.diff(n_before[words.text_starts])[owners]
    is_whole &= (np.bincount(owners, minlength=n)[owners] == 1) & IS_EXACT[links.rule]
    totals = np.maximum(np.diff(weight_before[words.text_starts])[owners], 1e-9)
    shares = (weight_before[links.stop] - weight_before[links.first]) / totals

    coded = np.array([place for place, concept in enumerate(concepts) if concept], np.int64)
    is_used = (links.cue[:, 0] < 0) & ~np.isin(owners, coded)
    rows = np.full(n, UNALIGNED)
    rows[owners[is_used & is_whole]] = links.row[is_used & is_whole]
    rows[coded] = ontology.rows(filter(None, concepts))
    owners, shares = np.append(owners[is_used], coded), np.append(shares[is_used], np.ones(len(coded)))
    mentioned, slots = np.unique(np.append(links.row[is_used], rows[coded]), return_inverse=True)
    by_slot = sparse.csr_array((shares.astype(np.float32), (owners, slots)), shape=(n, len(mentioned)))

    above = ontology.store.ancestors.take(mentioned)
    if not_broader is not None:
        above = above.keep(~np.isin(above.items, not_broader))
    used, places = np.unique(above.items, return_inverse=True)
    means = incidence(Sets(above.starts, places), len(used)) @ ontology.concept_vectors.of(used)
    means /= np.maximum(above.sizes, 1)[:, None]
    mentions = by_slot @ incidence(Sets(np.arange(len(mentioned) + 1), mentioned), len(ontology))
    return Alignment(ontology, rows, mentions, by_slot @ incidence(above, len(ontology)), by_slot @ means)


def incidence(sets: Sets, n_items: int) -> sparse.csr_array:
    """A row for each set, with a 1 for each of its items."""
    return sparse.csr_array((np.ones(len(sets.items), np.float32), sets.items, sets.starts), shape=(len(sets), n_items))
