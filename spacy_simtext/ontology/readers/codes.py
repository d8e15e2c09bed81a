"""One spelling for the ids, vocabularies and relations that formats write in many ways."""

import re
from functools import lru_cache

PREFIXES = {
    "UMLS_CUI": "UMLS", "CUI": "UMLS", "MSH": "MESH", "MDR": "MEDDRA", "SCTID": "SNOMEDCT", "SNOMED": "SNOMEDCT",
    "SNOMED_CT": "SNOMEDCT", "NCI": "NCIT", "HPO": "HP", "MIM": "OMIM", "ORDO": "ORPHANET", "ORPHA": "ORPHANET",
    "LNC": "LOINC", "ICD-10": "ICD10", "ICD-9": "ICD9", "NCBI": "NCBITAXON",
}  # fmt: skip
NAMESPACES = {
    "ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl": "NCIT",
    "snomed.info/id": "SNOMEDCT",
    "id.nlm.nih.gov/mesh": "MESH",
    "linkedlifedata.com/resource/umls/id": "UMLS",
}
CUI = re.compile(r"C\d{7}")
_JOINED = re.compile(r"([A-Za-z][A-Za-z0-9]*(?:_[A-Z]+)?)_([A-Z]*\d\w*)")
_IRI = re.compile(r"\w+://(|.*?[^/#])[/#]++([^/#]++)/?")


@lru_cache(maxsize=4096)
def vocabulary(prefix: str) -> str:
    """The prefix under which a vocabulary's codes are stored: MESH for MSH, SNOMEDCT for SNOMEDCT_US_2023_03_01."""
    prefix = prefix.strip().upper()
    return "SNOMEDCT" if prefix.startswith("SNOMEDCT") else PREFIXES.get(prefix, prefix)


def curie(name: str) -> str:
    """The id for an IRI, or for its last part: "HP:0000001" for ".../obo/HP_0000001". Other ids stay as they are."""
    if "://" not in name or not (iri := _IRI.fullmatch(name)):
        joined = ":" not in name and _JOINED.fullmatch(name)
        return f"{joined[1]}:{joined[2]}" if joined else name
    namespace, local = iri.groups()
    if namespace in NAMESPACES:
        return f"{NAMESPACES[namespace]}:{local}"
    if joined := _JOINED.fullmatch(local):
        is_shared_scheme = namespace.endswith("/obo") or (joined[2].isdigit() and len(joined[2]) > 2)
        if is_shared_scheme or joined[1] == "Orphanet":
            return f"{joined[1]}:{joined[2]}"
    prefix = re.sub(r"\.(owl|rdf|obo|xml)$", "", namespace.rpartition("/")[2])
    return f"{vocabulary(prefix) if 'bioontology' in namespace or 'identifiers.org' in namespace else prefix}:{local}"


def cross_reference(code: str) -> str | None:
    """A code of another vocabulary, under its usual prefix; None for a web address or free text."""
    prefix, colon, local = code.partition(":")
    if not colon:
        return f"UMLS:{code}" if CUI.fullmatch(code) else None
    return f"{vocabulary(prefix)}:{local.strip()}" if local.strip() and not local.startswith("//") else None


def relation_name(label: str) -> str:
    """In lower snake case: "finding_site" for "Finding site" and for "findingSite"."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", label)).strip("_").lower()
