"""Everything that a container keeps. The only code that knows LanceDB."""
