"""The edges as files for spreadsheets and graph tools."""

import csv
import io
from collections.abc import Sequence

from wire_server.render.markdown import visible
from wire_server.render.spreadsheet import inert
from wire_server.tools.results import Relationship

COLUMNS = [
    "id",
    "type",
    "basis",
    "confidence",
    "scope",
    "from_id",
    "from_source",
    "from_quote",
    "to_id",
    "to_source",
    "to_quote",
    "reason",
    "reporter",
]


def as_csv(edges: Sequence[Relationship]) -> str:
    output = io.StringIO()
    writer = csv.writer(
        output, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC
    )  # so that no other delimiter can split a quote
    writer.writerow(COLUMNS)
    for edge in edges:
        ends = [inert(text) for end in (edge.start, edge.to) for text in (end.id, end.source, end.quote)]
        said = [inert(text or "") for text in (edge.reason, edge.reporter)]
        writer.writerow([edge.id, edge.type, edge.basis, edge.confidence, edge.scope, *ends, *said])
    return output.getvalue()


def as_graphml(edges: Sequence[Relationship]) -> str:
    import networkx

    def valid(text: str) -> str:
        return visible(text).replace("\ufffe", "").replace("\uffff", "")  # XML cannot hold these

    graph: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
    for edge in edges:
        for end in (edge.start, edge.to):
            graph.add_node(end.id, label=valid(end.source), file=valid(end.source))
        texts = {"from_quote": edge.start.quote, "to_quote": edge.to.quote}
        texts |= {"reason": edge.reason or "", "reporter": edge.reporter} if edge.reporter else {}
        graph.add_edge(
            edge.start.id,
            edge.to.id,
            edge.id,
            type=edge.type,
            basis=edge.basis,
            confidence=edge.confidence,
            scope=edge.scope,
            **{name: valid(text) for name, text in texts.items()},
        )
    output = io.BytesIO()
    networkx.write_graphml_xml(graph, output)
    return output.getvalue().decode()
