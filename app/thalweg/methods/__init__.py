"""The methods, one file each. A file in this folder is found by itself and needs no mention elsewhere."""

from importlib import import_module
from pkgutil import iter_modules

# A method's class registers itself, so a new method needs only its file.
for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
