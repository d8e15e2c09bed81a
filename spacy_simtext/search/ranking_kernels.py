"""Scores the documents for each query: by its terms, by the words of its best hits, and by vectors.

Inner loops take their arrays out of the tuples first, and index with unsigned numbers, which need no wrap-around.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from spacy_simtext.kernel import Array, kernel

if TYPE_CHECKING:
    from spacy_simtext.search.building import Postings
    from spacy_simtext.search.ranking import Weights

BLOCK = 32
FULL_IMPACT = 255.0
PROBE_SCALE = 4096.0
UNRANKED = -2.0


class Queries(NamedTuple):
    """Query q has the words spellings[stem_starts[q]:stem_starts[q + 1]], and likewise the rows of its concepts."""

    stem_starts: Array
    spellings: Array  # in the order of the text
    traits: Array  # per spelling
    concept_starts: Array
    rows: Array
    spans: Array  # per concept, the first and the stop of the stems that name it
    vectors: Array
    terms: Array  # scratch, per stem


class Scratch(NamedTuple):
    """Kernels leave `merged`, `follower`, `counts` and `totals` as zeros."""

    direct: Array  # per document, its score by the query's own terms
    scores: Array
    merged: Array
    touched: Array
    everyone: Array  # 0, 1, 2 and so on
    follower: Array  # per term
    counts: Array
    totals: Array
    listed: Array
    listed_weights: Array
    maxima: Array  # for `best`
    head: Array  # the best documents by `direct`
    head_scores: Array
    feedback_weights: Array
    probe: Array
    rounded_probe: Array


class Ranked(NamedTuple):
    """For each query, its best hits in order, how many there are, and the terms that feedback added (then -1)."""

    documents: Array
    scores: Array
    sizes: Array
    feedback: Array


@kernel
def rank(
    index: "Postings", queries: Queries, weights: "Weights", left_out: int, everything: bool, s: Scratch, out: Ranked
) -> None:
    """Fill `out`, without the document `left_out`. With `everything`, leave all the last query's scores in `s.scores`.

    Scores run from 0 to 1. A document that is no hit has a negative one, which still orders it among such.
    """
    for query in range(len(out.sizes)):
        first, stop = queries.stem_starts[query], queries.stem_starts[query + 1]
        mentions = slice(queries.concept_starts[query], queries.concept_starts[query + 1])
        rows, spans = queries.rows[mentions], queries.spans[mentions]
        terms, is_known = queries.terms[first:stop], len(rows) > 0
        for at in range(first, stop):
            word = queries.traits[queries.spellings[at]]
            term = _first_from(index.keys, word.stem)
            terms[at - first] = term if term < len(index.keys) and index.keys[term] == word.stem else -1
            is_known |= terms[at - first] >= 0 or word.n_abstracts > 0
        out.feedback[query] = -1
        if not is_known:
            s.scores[:] = UNRANKED
            continue

        s.direct[:] = 0
        _add_stems(index, terms, s.counts, s.direct)
        _add_concepts(index, rows, spans, queries.terms, weights, s)
        if left_out >= 0:
            s.direct[left_out] = 0
        n_head = best(s.direct, s.maxima, s.head, s.head_scores)
        _add_phrases(index, terms, n_head, weights.phrase, s)
        n_sources = min(n_head, weights.n_sources)
        while n_sources and s.head_scores[n_sources - 1] < weights.min_source * s.head_scores[0]:
            n_sources -= 1
        _add_feedback(index, n_sources, weights.sharpness, s, out.feedback[query])
        if left_out >= 0:
            s.scores[left_out] = 0
        _combine(s.direct, s.head_scores[0] if n_head else np.float32(1), weights.feedback, s.scores)
        _make_probe(index, queries.vectors[query], n_sources, weights, s)

        # Where few documents have the query's terms, vectors may find more, so they look at all.
        pool, pool_scores, is_sparse = out.documents[query], out.scores[query], n_head < weights.n_sources
        if not is_sparse:
            n_pooled = best(s.scores, s.maxima, pool, pool_scores)
            _add_cosines(index, pool[:n_pooled], weights, s, pool_scores)
            _sort(pool[:n_pooled], pool_scores)
            for score in pool_scores[:n_pooled]:
                out.sizes[query] += score > 0
        if is_sparse or everything:
            _add_cosines(index, s.everyone, weights, s, s.scores)
            if left_out >= 0:
                s.scores[left_out] = UNRANKED
        if is_sparse:
            out.sizes[query] = best(s.scores, s.maxima, pool, pool_scores)


@kernel
def _first_from(ascending: Array, value: Any) -> int:
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if ascending[middle] < value else (low, middle)
    return low


@kernel
def _add_stems(index: "Postings", terms: Array, is_due: Array, scores: Array) -> None:
    """BM25, in which a stem of the query counts once however often it is repeated."""
    starts, documents, impacts, idf = index.starts, index.documents, index.impacts, index.idf
    for term in terms:
        if term >= 0:
            is_due[term] = 1
    for term in terms:
        if term >= 0 and is_due[term]:
            is_due[term], weight = 0, np.float32(idf[term] / FULL_IMPACT)
            for at in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
                scores[documents[at]] += weight * np.float32(impacts[at])


@kernel
def _add_concepts(index: "Postings", rows: Array, spans: Array, terms: Array, weights: "Weights", s: Scratch) -> None:
    """A concept and all under it are one term, with the highest impact of any of them in each document.

    It also stands in for the stems that name it in the query, as far as a document falls short on those.
    """
    merged, touched, scores = s.merged, s.touched, s.direct
    starts, documents, impacts = index.starts, index.documents, index.impacts
    keys, broader, narrower = index.keys, index.broader, index.narrower
    for place in range(len(rows)):
        row, n_touched, earlier = rows[place], 0, place - 1
        while earlier >= 0 and rows[earlier] != row:
            earlier -= 1
        if earlier >= 0:
            continue
        for entry in range(_first_from(broader, row), _first_from(broader, row + 1)):
            term = narrower[entry]
            share = np.float32(1 if np.int64(keys[term]) == row else weights.narrower)
            for at in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
                document = documents[at]
                touched[np.uint64(n_touched)] = document
                n_touched += merged[document] == 0
                merged[document] = np.maximum(merged[document], share * np.float32(impacts[at]))
        idf, named_idf = np.log((len(scores) + 1) / (n_touched + 0.5)), 0.0
        for term in terms[spans[place, 0] : spans[place, 1]]:
            named_idf += index.idf[term] if term >= 0 else 0
        weight, stand_in = np.float32(weights.concept * idf / FULL_IMPACT), np.float32(max(idf, named_idf))
        for at in range(n_touched):
            scores[touched[at]] += weight * merged[touched[at]]
            merged[touched[at]] *= stand_in
        for term in terms[spans[place, 0] : spans[place, 1]]:
            if term >= 0:
                weight = index.idf[term]
                for at in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
                    merged[documents[at]] = np.maximum(merged[documents[at]] - weight * impacts[at], np.float32(0))
        for at in range(n_touched):
            scores[touched[at]] += merged[touched[at]] * np.float32(1 / FULL_IMPACT)
            merged[touched[at]] = 0


@kernel
def _add_phrases(index: "Postings", terms: Array, n_head: int, weight: float, s: Scratch) -> None:
    """Reward the best documents, once a pair, for stems that are neighbours in the query too. Sorts them again."""
    starts, stems, idf = index.stem_starts, index.stems, index.idf
    follower, seen_in, head, head_scores = s.follower, s.counts, s.head, s.head_scores
    for at in range(len(terms) - 1):
        if terms[at] >= 0:
            follower[terms[at]] = terms[at + 1] + 1
    for place in range(n_head):
        for at in range(starts[head[place]] + 1, starts[head[place] + 1]):
            before, after = stems[np.uint64(at - 1)], stems[np.uint64(at)]
            if follower[before] == after + 1 and seen_in[before] != place + 1:
                seen_in[before] = place + 1
                head_scores[place] += weight * (idf[before] + idf[after])
        s.direct[head[place]] = head_scores[place]
    for term in terms:
        if term >= 0:
            follower[term] = seen_in[term] = 0
    _sort(head[:n_head], head_scores)


@kernel
def _add_feedback(index: "Postings", n_sources: int, sharpness: float, s: Scratch, chosen: Array) -> None:
    """Set `s.scores` from the heaviest stems of the best documents. A document's say falls steeply with its score."""
    stems, idf, counts, totals, listed, n_listed = index.stems, index.idf, s.counts, s.totals, s.listed, 0
    for place in range(n_sources):
        document = s.head[place]
        first, stop = np.uint64(index.stem_starts[document]), np.uint64(index.stem_starts[document + 1])
        say = (s.head_scores[place] / s.head_scores[0]) ** sharpness / np.sqrt(stop - first + 20)
        say, saturation = np.float32(say), index.saturations[document]
        for at in range(first, stop):
            counts[stems[at]] += 1
        for at in range(first, stop):  # without branches: a repeat finds a count of 0, and adds nothing
            term = listed[np.uint64(n_listed)] = stems[at]
            n_listed += totals[term] == 0
            frequency, counts[term] = np.float32(counts[term]), 0
            totals[term] += say * frequency / (frequency + saturation)
    listed_weights = s.listed_weights[:n_listed]
    for at in range(n_listed):
        listed_weights[at], totals[listed[at]] = totals[listed[at]] * idf[listed[at]], 0
    starts, documents, impacts, scores = index.starts, index.documents, index.impacts, s.scores
    scores[:] = 0
    for place in range(best(listed_weights, s.maxima, chosen, s.feedback_weights)):
        term = chosen[place] = listed[chosen[place]]
        weight = s.feedback_weights[place] * idf[term]
        for at in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
            scores[documents[at]] += weight * np.float32(impacts[at])


@kernel
def _combine(direct: Array, highest: Any, weight: float, scores: Array) -> None:
    """Replace the feedback `scores` with the sum of both kinds, each as a share of its highest."""
    bits, top = scores.view(np.int32), np.int32(0)
    for at in range(len(bits)):
        top = max(top, bits[at])
    factor, inverse = np.float32(weight / np.int32(top).view(np.float32) if top else 0), np.float32(1 / highest)
    for at in range(len(scores)):
        scores[at] = direct[at] * inverse + scores[at] * factor


@kernel
def _make_probe(index: "Postings", vector: Array, n_sources: int, weights: "Weights", s: Scratch) -> None:
    """The query's vector, drawn toward those of its best documents."""
    vectors, probe, rounded, total = index.vectors, s.probe, s.rounded_probe, 0.0
    probe[:] = 0
    for place in range(n_sources):
        document, say = np.uint64(s.head[place]), (s.head_scores[place] / s.head_scores[0]) ** weights.sharpness
        factor, total = np.float32(say * index.scales[document]), total + say
        for column in range(len(probe)):
            probe[column] += factor * np.float32(vectors[document, column])
    pull, squares = np.float32(weights.pull / max(total, 1.0)), np.float32(1e-12)
    for column in range(len(probe)):
        probe[column] = vector[column] + pull * probe[column]
        squares += probe[column] * probe[column]
    factor = np.float32(PROBE_SCALE / np.sqrt(squares))
    for column in range(len(probe)):
        rounded[column] = np.int16(probe[column] * factor)


@kernel
def _add_cosines(index: "Postings", documents: Array, weights: "Weights", s: Scratch, scores: Array) -> None:
    """Turn the `scores` of these documents into final ones."""
    vectors, scales, probe, direct = index.vectors, index.scales, s.rounded_probe, s.direct
    inverse = 1 / (1 + weights.feedback + weights.vector)
    for place in range(len(documents)):
        document, dot = np.uint64(documents[place]), np.int32(0)
        for column in range(len(probe)):
            dot = np.int32(dot + np.int32(probe[column]) * np.int32(vectors[document, column]))
        cosine = min(max(dot * scales[document] / PROBE_SCALE, 0.0), 1.0)
        score = min((scores[place] + weights.vector * cosine) * inverse, 1.0)
        scores[place] = score - (direct[document] == 0) * (cosine < weights.min_cosine)


@kernel
def best(values: Array, maxima: Array, places: Array, found: Array) -> int:
    """The positions of the highest positive values, best and earliest first, into `places`; returns their number.

    Laid out in BLOCK rows, only columns whose maximum is among the highest can hold one. Floats are compared by
    their bits, which vectorises.
    """
    bits, k, width, floor = values.view(np.int32), len(places), len(values) // BLOCK, 0
    maxima[:width] = 0
    for row in range(BLOCK):
        for column in range(width):
            maxima[column] = np.maximum(maxima[column], bits[np.uint64(row * width + column)])
    bounds = maxima[:width] if width >= 2 * k else bits
    for bit in range(30, 17, -1):  # just under the k-th highest bound, a bit at a time
        trial, n_above = np.int32(floor | 1 << bit), np.int32(0)
        for at in range(len(bounds)):
            n_above = np.int32(n_above + (bounds[at] >= trial))
        floor |= 1 << bit if n_above >= k else 0
    floor, n_found = max(floor, 1), 0
    for column in range(width + 1):  # the last turn takes what is left over after the rows
        if column < width and maxima[column] < floor:
            continue
        first, stop, step = (column, BLOCK * width, width) if column < width else (BLOCK * width, len(values), 1)
        for at in range(first, stop, step):
            if bits[np.uint64(at)] < floor:
                continue
            last, value, n_found = n_found, values[at], min(n_found + 1, k)
            while last > 0 and (found[last - 1] < value or (found[last - 1] == value and places[last - 1] > at)):
                if last < k:
                    places[last], found[last] = places[last - 1], found[last - 1]
                last -= 1
            if last < k:
                places[last], found[last] = at, value
    return n_found


@kernel
def _sort(places: Array, values: Array) -> None:
    """Best and earliest first. They are nearly in order already."""
    for at in range(1, len(places)):
        place, value, last = places[at], values[at], at
        while last > 0 and (values[last - 1] < value or (values[last - 1] == value and places[last - 1] > place)):
            places[last], values[last] = places[last - 1], values[last - 1]
            last -= 1
        places[last], values[last] = place, value
