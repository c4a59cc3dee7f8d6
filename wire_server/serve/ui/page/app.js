// The address after # holds all of the state, so links and the back button work.
import { graph } from "./graph.js";
import { overview } from "./overview.js";
import { h } from "./parts.js";
import { review } from "./review.js";
import { search } from "./search.js";
import { source } from "./source.js";

const VIEWS = new Map(Object.entries({ "": overview, search, source, graph, review }));
const main = document.querySelector("main");
let showing = new AbortController();

async function show(event) {
  showing.abort();
  const { signal } = (showing = new AbortController());
  const [name, query] = location.hash.replace(/^#\/?/, "").split("?");
  main.setAttribute("aria-busy", "true");
  let content;
  try {
    if (!VIEWS.has(name)) throw new Error("There is no such view. Choose one above.");
    content = await VIEWS.get(name)(Object.fromEntries(new URLSearchParams(query)), signal);
  } catch (error) {
    content = h("p", { class: "notice error", role: "alert" }, error.message);
  }
  if (signal.aborted) return;
  main.replaceChildren(h("div", { "data-view": name || "overview" }, content));
  main.removeAttribute("aria-busy");
  for (const tab of document.querySelectorAll("nav a")) tab.setAttribute("aria-current", tab.hash === `#/${name}` ? "page" : "false");
  document.title = `${main.querySelector("h1")?.textContent ?? "Error"} · Wire`;
  scrollTo(0, 0);
  (main.querySelector("[data-focus]") ?? (event && main))?.focus({ preventScroll: true });
  main.querySelector(".chunk[data-focus]")?.scrollIntoView({ block: "center" });
}

addEventListener("hashchange", show);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  const box = main.querySelector("input[type=search]");
  if (box) box.select();
  else location.hash = "#/search";
});
show();
