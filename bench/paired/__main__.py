"""python bench/paired --help"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from paired.command import main

main(prog_name="python bench/paired")
