"""The compiled half of truestep. Importing it checks that its shared libraries can be loaded.

This file is installed as _truestep/__init__.py.
"""

import ctypes
import re
from importlib.machinery import PathFinder
from pathlib import Path

FOLDER = Path(__file__).parent

# A library's Debian package is its name and its major version, except for these.
IRREGULAR = {"libz": "zlib1g", "libbz2": "libbz2-1.0", "libcrypto": "libssl3", "libomp": "libomp5"}


def explain(loader_message: str) -> str:
    missing = re.match(r"(lib[^ :]+?)\.so\.?(\d*)\S*: cannot open shared object", loader_message)
    if not missing:
        return f"truestep cannot load its compiled code: {loader_message}"
    name, version = missing.groups()
    if re.search(r"-[0-9a-f]{8}$", name):  # how auditwheel marks what it bundles
        remedy = "It came with the wheel, so install truestep again"
    else:
        remedy = f"On Debian: apt-get install {IRREGULAR.get(name, name + version)}"
    return f"truestep needs {loader_message.partition(':')[0]}, which is missing. {remedy}"


# A wheel may hold an extension once for Python 3.11 and once for the stable ABI of the later ones.
for module in "core", "kernels":
    found = PathFinder.find_spec(module, [str(FOLDER)])
    if found is None:
        raise ImportError("this truestep was built for another Python, so install it again")
    try:
        ctypes.CDLL(found.origin)
    except OSError as error:
        raise ImportError(explain(str(error))) from None
