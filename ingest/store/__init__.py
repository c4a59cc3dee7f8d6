"""Everything that a container keeps. The only code that knows LanceDB."""

import os

# Read once, when LanceDB is imported. Its warnings are about its own defaults, which no user of ours can act on.
os.environ.setdefault("LANCEDB_LOG", "error")
