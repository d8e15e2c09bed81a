"""XML, an element at a time. No DTD or other outside file is opened."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, iterparse

from spacy_simtext.errors import file_error
from spacy_simtext.files.text import InputFile


def elements(file: InputFile) -> Iterator[Element]:
    """Each element as it ends. Clear a record after use, or the whole file stays in memory."""
    try:
        for _, element in iterparse(file.data):
            yield element
    except ParseError as error:
        cause = f"this XML is cut off or damaged ({error.msg.partition(':')[0]}). Export or download it again."
        raise file_error(file.name, cause, line=error.position[0]) from error
    except (LookupError, ValueError) as error:
        raise file_error(file.name, f"this XML's encoding is not read ({error}). Save it as UTF-8.", line=1) from error
