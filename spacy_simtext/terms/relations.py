"""Finds which terms of a list are narrower than which, and which mean the same."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

from spacy_simtext.errors import SimtextError, unknown_choice
from spacy_simtext.files.columns import TERM
from spacy_simtext.files.tables import read_table
from spacy_simtext.files.text import Location
from spacy_simtext.ontology.ontology import Ontology
from spacy_simtext.terms import grammar as g
from spacy_simtext.terms.collector import collector_paused
from spacy_simtext.terms.conflicts import conflict
from spacy_simtext.terms.conjuncts import coordination_kind, readings
from spacy_simtext.terms.exchanges import DERIVATION, TABLE
from spacy_simtext.terms.grammar import Grammar
from spacy_simtext.terms.index import SubsetIndex
from spacy_simtext.terms.parsing import MAX_TERM_LENGTH, Term, parse_term, too_long
from spacy_simtext.terms.phrases import Phrase, Rewrite, Rewriter, phrase_code
from spacy_simtext.terms.resources import RESOURCES, SynonymTable, gather, synonym_rows
from spacy_simtext.terms.variants import (
    COORDINATION,
    HEADS,
    INCLUSION,
    INSERTION,
    PERMUTATION,
    Variants,
)

IS_A, SYNONYM = "is_a", "synonym"
VARIANT_RULES = (INSERTION, DERIVATION, PERMUTATION, COORDINATION)
DEFAULT_RULES = (INCLUSION, "variants", "synonyms")
_RULE_ORDER = (COORDINATION, INCLUSION, INSERTION, PERMUTATION, DERIVATION)

Outcome = tuple[str, str]  # kind and rule


@dataclass(frozen=True, slots=True)
class Relation:
    """`source` is narrower than `target` (kind "is_a") or means the same ("synonym"). Several rules are joined by +."""

    source: str
    target: str
    kind: str
    rule: str


def find_relations(
    terms: Iterable[str], ontology: Ontology | str | PathLike[str] | None = None, **options: Any
) -> list[Relation]:
    """The relations within a list, in the order of their sources. The options are those of `Relater`."""
    with collector_paused():
        return Relater(terms, ontology, **options).relations()


def read_terms(
    path: Location, *, column: str | None = None, sheet: str | None = None, header: bool = True
) -> list[str]:
    """The terms of a list or of a table's column. One that is too long is refused with its line."""
    table = read_table(path, TERM, columns=[column] if column else [], sheet=sheet, header=header)
    terms = table.texts()
    for position, term in enumerate(terms):
        if len(term) > MAX_TERM_LENGTH:
            raise table.error(position, too_long(term))
    return [term for term in terms if term]


class Relater:
    """A list of terms, indexed so that they or other terms can be related to it.

    `rules` takes "inclusion", "synonyms", and "variants" or any of its four. `heads` limits inclusion to "maximal" or
    "minimal" heads. `resources` names the sources of synonyms, and `synonyms` adds a table: a file, or rows of strings.
    `wordnet` is a folder with a full WordNet, or True for nltk's. `grammar` is a file that adds to the rules.
    """

    def __init__(
        self,
        terms: Iterable[str | Term],
        ontology: Ontology | str | PathLike[str] | None = None,
        *,
        rules: Collection[str] = DEFAULT_RULES,
        heads: str = "all",
        resources: Collection[str] = RESOURCES,
        synonyms: SynonymTable | None = None,
        wordnet: str | PathLike[str] | bool | None = None,
        grammar: Grammar | str | PathLike[str] | None = None,
    ) -> None:
        rules = check_options(rules, resources, heads)
        resources = [resources] if isinstance(resources, str) else resources
        self.grammar = Grammar.load(grammar)
        self.terms = self._parse(terms)

        has_synonyms = "synonyms" in rules
        gathered = gather(
            self.grammar,
            Ontology.load(ontology),
            wordnet is True or str(wordnet or ""),
            DERIVATION in rules,
            frozenset(resources if has_synonyms else ()),
            tuple(map(tuple, synonym_rows(synonyms))) if has_synonyms and synonyms is not None else (),
        )
        self._allowed = rules | gathered.rules
        exchanges = gathered.exchanges
        self._variants = Variants(self.grammar, exchanges, heads)
        self._targets = list(enumerate(self.terms)) + list(self._readings(self.terms, g.EITHER))
        self._index = SubsetIndex([term for _, term in self._targets], exchanges)
        self._rewriter = Rewriter(self.grammar, exchanges, gathered.phrases)
        self._phrases = self._rewriter.find(self.terms)
        self._rewriter.learn(self.terms, self._phrases)
        self._codes = {phrase_code(term.words) for term in self.terms}
        self._outcomes: dict[frozenset[str], Outcome | None] = {}

    def relations(self) -> list[Relation]:
        """The relations within the list. A pair of synonyms comes once, with the earlier term as its source."""
        found, terms = self._relate(self.terms, self._phrases), self.terms
        return [
            Relation(terms[source].text, terms[target].text, *outcome)
            for (source, target), outcome in sorted(found.items())
        ]

    def relate(self, terms: Sequence[Term]) -> list[list[Relation]]:
        """For each of these terms, the terms of the list that are broader or mean the same."""
        related: list[list[Relation]] = [[] for _ in terms]
        positions = [position for position, term in enumerate(terms) if term.words]
        sources = [terms[position] for position in positions]
        for (source, target), outcome in sorted(self._relate(sources, self._rewriter.find(sources)).items()):
            if (text := sources[source].text) != self.terms[target].text:
                related[positions[source]].append(Relation(text, self.terms[target].text, *outcome))
        return related

    def _parse(self, terms: Iterable[str | Term]) -> list[Term]:
        if isinstance(terms, str):
            raise SimtextError("Expected several terms, but got one string. Put it in a list.")
        parsed: dict[str, Term] = {}
        for number, term in enumerate(terms, 1):
            if isinstance(term, Term):
                parsed.setdefault(term.text, term)
            elif not isinstance(term, str):
                raise SimtextError(f"Term {number} is {term!r}, which is no string.")
            elif len(term) > MAX_TERM_LENGTH:
                raise SimtextError(f"Term {number}: {too_long(term)}")
            elif term not in parsed:
                parsed[term] = parse_term(term, self.grammar)
        return [term for term in parsed.values() if term.words]

    def _readings(self, terms: Sequence[Term], kind: int) -> Iterator[tuple[int, Term]]:
        for number, term in enumerate(terms) if COORDINATION in self._allowed else ():
            if term.conjunctions and coordination_kind(term, self.grammar) == kind:
                yield from ((number, reading) for reading in readings(term, self.grammar) if reading.words)

    def _relate(self, terms: Sequence[Term], phrases: dict[int, list[Phrase]]) -> dict[tuple[int, int], Outcome]:
        """The outcome for each of `terms` and each related term of the list, by their positions."""
        found: dict[tuple[int, int], Outcome] = {}
        is_own_list = terms is self.terms
        # The terms as written come first, so that the plainest rule gets the credit.
        forms: list[tuple[int, Term, Rewrite | None]] = [(number, term, None) for number, term in enumerate(terms)]
        forms += [(number, reading, None) for number, reading in self._readings(terms, g.BOTH)]
        forms += [
            (n, new.term, new) for n, known in phrases.items() for new in self._rewriter.rewrites(terms[n], known)
        ]
        for at, entry in self._index.within([form for _, form, _ in forms]):
            (source, form, rewrite), (number, target) = forms[at], self._targets[entry]
            if is_own_list and source == number:
                continue
            pair, reverse = (source, number), (number, source) if is_own_list else (source, number)
            if (pair in found or reverse in found) and not (rewrite and TABLE in rewrite.rules):
                continue
            if rewrite and not self._is_needed(rewrite, target):
                continue
            from_reading, to_reading = at >= len(terms) and not rewrite, entry >= len(self.terms)
            steps = None if to_reading and (from_reading or form.conjunctions) else self._variants.steps(form, target)
            if steps is None:
                continue
            if rewrite:
                steps |= rewrite.rules
            if from_reading or to_reading:
                steps.add(COORDINATION)
            outcome = self._name(frozenset(steps))
            # Only the user's own table is trusted over a conflict.
            if not outcome or ("synonym:" in outcome[1] and TABLE not in steps and conflict(terms[source], target)):
                continue
            if outcome[0] == SYNONYM:
                found.pop(max(pair, reverse), None)
                found[min(pair, reverse)] = outcome
            elif reverse not in found:
                found.setdefault(pair, outcome)
        return found

    def _is_needed(self, rewrite: Rewrite, target: Term) -> bool:
        """The new words must all stay. If the list has the broader term in the old words too, those two are linked."""
        if not rewrite.put_in.issubset(target.lemmas):
            return False
        if len(target.words) == len(rewrite.term.words):
            return True
        return not rewrite.splits_name and (phrase_code(target.words) - rewrite.code_change) % 2**64 not in self._codes

    def _name(self, steps: frozenset[str]) -> Outcome | None:
        """The kind of relation that these rules give, and their joint name; None if one is not wanted."""
        if steps not in self._outcomes:
            kind = IS_A if steps & {INCLUSION, INSERTION, COORDINATION} else SYNONYM
            names = [rule for rule in _RULE_ORDER if rule in steps] + sorted(steps.difference(_RULE_ORDER))
            self._outcomes[steps] = (kind, "+".join(names) or "spelling") if steps <= self._allowed else None
        return self._outcomes[steps]


def check_options(rules: Collection[str], resources: Collection[str], heads: str) -> set[str]:
    """Refuse an unknown name, and return the rules with "variants" spelled out."""
    _chosen("resource", resources, RESOURCES)
    _chosen("kind of head", [heads], HEADS)
    chosen = _chosen("rule", rules, (*DEFAULT_RULES, *VARIANT_RULES))
    return chosen.union(VARIANT_RULES if "variants" in chosen else ())


def _chosen(kind: str, names: Iterable[str], known: Collection[str]) -> set[str]:
    chosen = {names} if isinstance(names, str) else set(names)
    for name in sorted(chosen.difference(known)):
        raise unknown_choice(kind, name, known)
    return chosen
