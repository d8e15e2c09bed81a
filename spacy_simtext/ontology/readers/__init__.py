"""Readers of terminologies, a file for each format. All yield the same Records."""

from spacy_simtext.ontology.readers.formats import ontology_reader as ontology_reader
from spacy_simtext.ontology.readers.release import Release as Release
from spacy_simtext.ontology.records import Records as Records
