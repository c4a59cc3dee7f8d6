"""All that wire_server may use of this package, grouped by how long it takes to import."""
