"""The methods, one file each. A file in or below this folder is found by itself and needs no mention elsewhere."""

from importlib import import_module
from pkgutil import walk_packages

# A method's class registers itself, so a new method needs only its file.
for _module in walk_packages(__path__, f"{__name__}."):
    import_module(_module.name)
