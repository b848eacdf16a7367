"""Write the example files again: python output/examples/regenerate.py"""

from pathlib import Path

import fourslices as fs

for name in ("chapter8", "topic21", "own-counts"):
    fs.analyse(name).to_excel(Path(__file__).with_name(f"{name}.xlsx"), force=True)
fs.analyse("chapter8").to_excel(Path(__file__).with_name("chapter8-plain.xlsx"), plain=True, force=True)
fs.analyse("chapter8").to_handout(Path(__file__).with_name("chapter8.pdf"), force=True)
