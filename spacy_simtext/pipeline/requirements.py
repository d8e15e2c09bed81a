"""Notes in a pipeline's meta data what its package must depend on, where `spacy package` would not find out."""

from importlib.metadata import Distribution, distribution, entry_points

from spacy.language import Language

from spacy_simtext.registry import ENTRY_POINT_GROUP


def add_requirement(nlp: Language, module: str) -> None:
    """Depend on what provides a module: a third party's package, or ours with the extra that has the module's name."""
    package, _, name = module.partition(".")
    if package in ("spacy_simtext", "simtext_plugins"):
        ours = distribution("spacy-simtext")
        _add(nlp, ours, f"[{name}]" if name in ours.metadata.get_all("Provides-Extra", ()) else "")
        return
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        if entry.dist and entry.module.partition(".")[0] == package:
            _add(nlp, entry.dist)


def _add(nlp: Language, provider: Distribution, extra: str = "") -> None:
    requirements, wanted = nlp.meta.setdefault("requirements", []), f"{provider.name}{extra}>="
    if not any(requirement.startswith(wanted) for requirement in requirements):
        requirements.append(wanted + provider.version)
