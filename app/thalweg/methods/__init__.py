"""The methods, one file each. A file in this folder is found by itself and needs no mention elsewhere."""
