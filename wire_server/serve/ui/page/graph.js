// One neighbourhood at a time, so it reads the same for five files or five thousand.
import { statesOf } from "./marks.js";
import { TYPES, address, badge, count, edges, fileName, goneLink, h, link, shorten, svg, table, tool, unlinked } from "./parts.js";

const MOST_NODES = 20;
const MOST_EDGES = 300;
const [WIDTH, BOX_WIDTH, BOX_HEIGHT, ROW] = [1040, 280, 46, 58];
const INDENT = 60; // of the neighbours, in a narrow window
export const NARROW = matchMedia("(max-width: 880px)");
const MUTUAL = ["contradicts", "corroborates"];

async function starts() {
  const busiest = (field) => tool("explore", { entityType: "Relationship", groupBy: field, limit: 15 });
  const totals = new Map();
  for (const { fields } of (await Promise.all(["fromSource", "toSource"].map(busiest))).flatMap((found) => found.rows)) {
    const name = fields.fromSource ?? fields.toSource;
    totals.set(name, (totals.get(name) ?? 0) + fields.count);
  }
  return [...totals.keys()].sort((one, other) => totals.get(other) - totals.get(one));
}

/** The centre's neighbours, each with the kinds of edge that join them. Supersessions and conflicts come first. */
async function neighbourhood(id, isPassage) {
  let links, total;
  if (isPassage) {
    const found = await tool("navigate", { entryId: id });
    total = found.totalCount;
    links = found.entries.map((entry) => ({
      id: entry.id, title: entry.provenance.sectionHeader?.split(" > ").pop() ?? entry.provenance.chunkSummary, detail: fileName(entry.provenance.source),
      type: entry.edgeType, outgoing: entry.edgeDirection === "outgoing", quotes: [entry.evidence.from, entry.evidence.to],
    }));
  } else {
    const found = await edges({ source: id }, MOST_EDGES);
    total = found.total;
    links = found.items.map((edge) => {
      const outgoing = edge.fromSource === id;
      const other = outgoing ? edge.toSource : edge.fromSource;
      return { id: other, title: fileName(other), detail: other.split("/").slice(0, -1).join("/"), type: edge.type, outgoing, quotes: [edge.fromQuote, edge.toQuote] };
    });
  }
  const nodes = new Map();
  for (const one of links) {
    if (!nodes.has(one.id)) nodes.set(one.id, { ...one, ties: new Map() });
    nodes.get(one.id).ties.set(`${one.type} ${MUTUAL.includes(one.type) || one.outgoing}`, one);
  }
  return { nodes: [...nodes.values()], links, total };
}

function box(node, x, y, href, kind) {
  return svg("a", { href, class: `node ${kind}`, "aria-label": `${node.title}, ${node.detail}` },
    svg("title", {}, `${node.title}\n${node.detail}`),
    svg("rect", { x, y: y - BOX_HEIGHT / 2, width: BOX_WIDTH, height: BOX_HEIGHT, rx: 8 }),
    svg("text", { x: x + 12, y: y - 3 }, shorten(node.title, 33)),
    svg("text", { x: x + 12, y: y + 14, class: "detail" }, shorten(node.detail, 40)));
}

function line(tie, d) {
  const [mutual, arrow] = [MUTUAL.includes(tie.type), `url(#${tie.type})`];
  return svg("path", { class: `tie ${tie.type}`, d, "marker-end": (mutual || tie.outgoing) && arrow, "marker-start": (mutual || !tie.outgoing) && arrow }, svg("title", {}, tie.type));
}

function canvas(width, height, ...drawn) {
  const arrows = TYPES.map((type) => svg("marker", { id: type, class: type, viewBox: "0 0 10 10", refX: 9, refY: 5, markerWidth: 4.5, markerHeight: 4.5, orient: "auto-start-reverse" }, svg("path", { d: "M0 0L10 5L0 10z" })));
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": "Neighbourhood" }, svg("defs", {}, arrows), drawn);
}

/** For a narrow window: the centre on top, its neighbours below, and a stem for each type of edge. */
function tree(centre, nodes, href) {
  const top = BOX_HEIGHT / 2 + 2;
  const drawn = nodes.map((node, row) => {
    const y = top + (row + 1) * ROW + 8;
    const lines = [...node.ties.values()].map((tie, at, all) =>
      line(tie, `M${12 + 9 * (TYPES.length - 1 - TYPES.indexOf(tie.type))} ${BOX_HEIGHT + 5} V${y + (at - (all.length - 1) / 2) * 11} H${INDENT - 3}`));
    return [lines, box(node, INDENT, y, address("graph", { id: node.id }), node.type)];
  });
  return canvas(INDENT + BOX_WIDTH + 2, (nodes.length + 1) * ROW + 4, drawn, box(centre, 2, top, href, "centre"));
}

function picture(centre, nodes, href) {
  const sides = [[], []];
  const side = (node) => (MUTUAL.includes(node.type) ? Number(sides[1].length < sides[0].length) : Number(node.outgoing));
  for (const node of nodes) sides[side(node)].push(node);
  const most = Math.max(Math.ceil(nodes.length / 2), 4);
  for (const [full, other] of [sides, [...sides].reverse()]) other.push(...full.splice(most));
  const height = Math.max(sides[0].length, sides[1].length, 2) * ROW + 16;
  const middle = (WIDTH - BOX_WIDTH) / 2;
  const drawn = sides.flatMap((column, right) => column.map((node, row) => {
    const offset = row - (column.length - 1) / 2;
    const y = height / 2 + offset * ROW;
    const [near, far] = right ? [middle + BOX_WIDTH + 2, WIDTH - BOX_WIDTH - 4] : [middle - 2, BOX_WIDTH + 4];
    const lines = [...node.ties.values()].map((tie, at, all) => {
      const spread = at - (all.length - 1) / 2;
      const [start, end] = [height / 2 + offset * Math.min(36 / column.length, 12) + spread * 3, y + spread * 11];
      const bend = (near + far) / 2;
      return line(tie, `M${near} ${start} C${bend} ${start} ${bend} ${end} ${far} ${end}`);
    });
    return [lines, box(node, right ? WIDTH - BOX_WIDTH - 2 : 2, y, address("graph", { id: node.id }), node.type)];
  }));
  return canvas(WIDTH, height, drawn, box(centre, middle, height / 2, href, "centre"));
}

export async function graph(parameters) {
  const suggested = parameters.id ? [] : await starts();
  const given = parameters.id ?? suggested[0];
  if (!given) return [h("h1", {}, "Graph"), h("p", { class: "notice" }, "There are no edges yet.")];
  const [state] = await statesOf([given]);
  if (!state) return goneLink();
  const id = state.passageIsGone ? state.source : given;
  const [entry] = (await tool("navigate", { entryId: id, mode: "siblings", range: 0, responseFormat: "detailed" })).entries;
  const about = entry.provenance;
  const isPassage = entry.id === id;
  const { nodes, links, total } = await neighbourhood(id, isPassage);
  const centre = { title: (isPassage && about.sectionHeader?.split(" > ").pop()) || about.title, detail: fileName(about.source) };
  const rows = links.map((one) => [badge(one.type, one.type), link("graph", { id: one.id }, one.title), ...one.quotes.map((quote) => shorten(unlinked(quote), 160))]);
  return [
    h("h1", {}, "Graph"),
    h("p", { class: "bar" }, h("strong", {}, centre.title), link("source", { id }, "Read it"), isPassage && link("graph", { id: about.source }, "Whole document"),
      h("span", { class: "quiet" }, count(total, "edge"), nodes.length > MOST_NODES && `; the first ${MOST_NODES} neighbours are drawn`)),
    h("div", { class: "card" },
      (NARROW.matches ? tree : picture)(centre, nodes.slice(0, MOST_NODES), address("source", { id })),
      h("p", { class: "bar legend" }, TYPES.map((type) => badge(type, `${MUTUAL.includes(type) ? "↔" : "→"} ${type}`)), h("span", { class: "quiet" }, "Arrows leave the newer or more detailed side. Choose a box to move there."))),
    rows.length > 0 && h("div", { class: "card stacked" }, table(["Edge", "With", "From", "To"], rows)),
    suggested.length > 1 && h("p", { class: "bar" }, h("span", { class: "quiet" }, "Also well connected:"), suggested.slice(1, 8).map((name) => link("graph", { id: name }, fileName(name)))),
  ];
}
