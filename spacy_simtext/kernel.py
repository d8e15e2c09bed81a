"""The one way in which this package compiles numeric code."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# Says why a first run is slow. The CLI shows it; a program sees it at level INFO.
first_run_log = logging.getLogger("spacy_simtext.first_run")


def kernel(function: Function) -> Function:
    """Compile at first call and cache on disk. Kernels release the GIL and check no bounds.

    A kernel allocates nothing: without numba's reference counts, it compiles and runs faster.
    It calls only kernels of its own file: numba's cache does not notice changes in other files.
    Sums may be reordered, so that they vectorise; infinities keep their meaning.
    """
    lean: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True}
    compiled = numba.njit(nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"}, **lean)(function)
    try:
        compiled.enable_caching()
    except RuntimeError:
        first_run_log.debug("No folder is writable, so %s is compiled in every process.", function.__name__)
    return cast(Function, compiled)


class _CompileNotice(event.Listener):
    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith("spacy_simtext"):
            self.said = True
            first_run_log.info(
                "Compiling numeric code for this machine. Each feature does this once, for some seconds."
            )

    def on_end(self, ended: Any) -> None:
        """Only the start is announced."""


event.register("numba:compile", _CompileNotice())
