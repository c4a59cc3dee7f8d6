"""Every file of a small container emptied, cut short and deleted, then repaired: python -m tests.benchmarks.damage"""

import tempfile
from pathlib import Path

from tests.benchmarks.common import report
from tests.ingest.store.filled import HARMS, files_of, fill, harm_and_repair
from tests.support import Folder

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Folder(Path(scratch))
        before = fill(folder)
        cases = [(file, harm) for file in files_of(folder) for harm in HARMS]
        named = [harm_and_repair(folder, before, *case, Path(scratch, "copy")) for case in cases]
        report("damage", files=len(files_of(folder)), whole_again=len(named), named_by_status=sum(named))
