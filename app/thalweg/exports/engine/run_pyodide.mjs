// Runs a function of bytecode.py in Pyodide: node run_pyodide.mjs DOWNLOADS INPUT OUTPUT FUNCTION [ARGUMENT]…

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [downloads, input, output, name, ...given] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(downloads, "pyodide", "pyodide.mjs")).href);
// Docstrings, and the columns that a traceback underlines, would be a third of the download.
const pyodide = await loadPyodide({ env: { PYTHONOPTIMIZE: "2", PYTHONNODEBUGRANGES: "1" } });
pyodide.mountNodeFS("/input", input);
pyodide.mountNodeFS("/app", output);
pyodide.runPython(readFileSync(new URL("bytecode.py", import.meta.url), "utf8"));
pyodide.globals.get(name)(...given);
