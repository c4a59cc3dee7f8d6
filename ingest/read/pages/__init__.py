"""From words at places on pages to what a person reads: margins, columns, tables, paragraphs and forms."""
