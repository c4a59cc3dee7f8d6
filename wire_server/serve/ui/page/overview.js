import { auditState } from "./audit.js";
import { TYPES, badge, count, every, h, link, request, staleNotice, table, tool } from "./parts.js";

const MOST_PROBLEMS = 200;
const MOST_TAGS = 12;
const STAGES = { files: "files to read", vectors: "passages to embed", relationships: "sources to relate" };

function figure(number, label, view, parameters) {
  const content = [h("strong", {}, number.toLocaleString("en")), number === 1 ? label.replace(/s\b/g, "") : label];
  return h("li", { class: "card" }, view ? link(view, parameters, content) : h("span", {}, content));
}

function progress(status) {
  const totals = { files: status.sources + (status.pending.files ?? 0), vectors: status.chunks + status.records, relationships: status.sources };
  const stages = Object.entries(status.pending).filter(([stage]) => stage !== "relationships" || !status.withoutGraph).map(([stage, left]) =>
    h("label", { class: "stage" }, `${left.toLocaleString("en")} ${STAGES[stage]}`, h("progress", { max: totals[stage], value: totals[stage] - left })));
  if (stages.length) {
    return h("section", { class: "card" }, h("h2", {}, status.ingesting ? "Ingest in progress" : "The ingest is not finished"), stages,
      status.activity && h("p", { class: "quiet" }, status.activity), !status.ingesting && staleNotice("Search may miss some text until it is."));
  }
  if (status.sources && status.withoutGraph) return h("p", { class: "notice" }, "These documents were read without the graph, so no rule has looked for outdated passages. To add it, run: wire ingest");
  return !status.sources && h("p", { class: "notice" }, "The container is empty. Add documents with: wire ingest FOLDER");
}

function problems(title, listed, open) {
  return listed.length > 0 && h("details", { class: "card", open },
    h("summary", {}, `${title} (${listed.length})`),
    table(["File", "Cause"], listed.slice(0, MOST_PROBLEMS).map((problem) => [problem.source, problem.reason])),
    listed.length > MOST_PROBLEMS && h("p", { class: "quiet" }, "wire status lists them all."));
}

function counts(title, found, name) {
  const rows = Object.entries(found ?? {}).map(([key, number]) => h("li", {}, h("span", {}, name(key)), h("span", { class: "quiet" }, number)));
  return rows.length > 0 && h("section", { class: "card" }, h("h2", {}, title), h("ul", { class: "counts" }, rows));
}

function content(status, about) {
  const edges = status.relationshipTypes;
  const tables = Object.fromEntries(about.entityTypes.filter((kind) => kind.source).map((kind) => [kind.name, kind.count]));
  return [
    h("h1", {}, "Overview"),
    h("p", { class: "quiet" }, [status.description, Object.values(status.paths).join(", "), about.dateRange && `dates that documents state: ${about.dateRange.from} to ${about.dateRange.to}`].filter(Boolean).join(" · ")),
    h("ul", { class: "figures" },
      figure(status.sources, "sources", "source"),
      figure(status.chunks + status.records, status.records ? "passages and rows" : "passages"),
      figure(about.entityTypes.find((kind) => !kind.source && kind.name.endsWith("Conflict")).count, "facts to fix", "fixes"),
      figure(edges.supersedes ?? 0, "supersessions", "review", { type: "supersedes" })),
    progress(status),
    status.sources > 0 && status.audit && auditState(status.audit),
    problems("Failed files", status.failed, true),
    h("div", { class: "columns" },
      counts("Folders", about.folders, (folder) => link("source", { folder }, folder)),
      counts("Edges", Object.fromEntries(TYPES.filter((type) => edges[type]).map((type) => [type, edges[type]])), (type) => link("review", { type }, badge(type, type))),
      counts("Tables", tables, String),
      counts("Tags", Object.fromEntries(Object.entries(about.tags ?? {}).slice(0, MOST_TAGS)), (tag) => link("source", { tag }, tag))),
    problems("Warnings", status.warnings, false),
    problems("Skipped files", status.skipped, false),
    h("p", { class: "quiet" }, `${count(status.failed.length, "file")} failed. Model: ${status.model || "none yet"}.`),
  ];
}

export async function overview(_, signal) {
  const page = h("div");
  let shown;
  async function draw() {
    const status = (await request("/status")).data;
    if (JSON.stringify(status) !== shown) {
      page.replaceChildren(h("div", {}, content(status, await tool("explore", { mode: "schema", limit: 30 }))));
      shown = JSON.stringify(status);
    }
  }
  await draw();
  every(signal, draw);
  return page;
}
