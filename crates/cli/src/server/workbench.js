// All text reaches the page through textContent. Drawings are SVG that the server has escaped.

const SENTENCES = 10;
// When an exact search runs out of time, a pruned one takes over.
const EXACT = { exact: true, timeout: 3 };
const READINGS = 5;
const REASONS = 5;
const EXAMPLES = {
  "a sentence": "Kim gave the big brown dog a ball.",
  "an MRS": `[ TOP: h0 INDEX: e2 [ e TENSE: past ]
  RELS: < [ _the_q LBL: h4 ARG0: x3 [ x NUM: sg ] RSTR: h5 BODY: h6 ]
    [ _big_a_1 LBL: h7 ARG0: e8 ARG1: x3 ] [ _brown_a_1 LBL: h7 ARG0: e9 ARG1: x3 ]
    [ _dog_n_1 LBL: h7 ARG0: x3 ] [ _bark_v_1 LBL: h1 ARG0: e2 ARG1: x3 ] >
  HCONS: < h0 qeq h1 h5 qeq h7 > ]`,
  "a tree": [
    "1 _ bark VERB VBD Mood=Ind|Number=Plur|Person=3|Tense=Past|VerbForm=Fin 0 root _ _",
    "2 _ dog NOUN NNS Number=Plur 1 nsubj _ _",
    "3 _ brown ADJ JJ Degree=Pos 2 amod _ _",
    "4 _ the DET DT Definite=Def|PronType=Art 2 det _ _",
    "5 _ big ADJ JJ Degree=Pos 2 amod _ _",
    "6 _ . PUNCT . _ 1 punct _ _",
  ].join("\n").replaceAll(" ", "\t"),
};
const EXPORTS = { generate: "choices.jsonl", realize: "choices.conllu" };

const byId = (id) => document.getElementById(id);
// For each task, the marked sentence and its training data, by input. They outlast a reload.
const choices = JSON.parse(sessionStorage.getItem("choices")) ?? { generate: {}, realize: {} };
let pending = new AbortController();

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

async function call(task, input, options, signal) {
  const response = await fetch(`api/${task}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ inputs: [input], options }),
    signal,
  });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body.answers[0];
}

function say(messages, status = "ok") {
  const prefix = status === "ok" ? "" : `${status}: `;
  byId("messages").append(...messages.map((text) => element("li", {}, prefix + text)));
}

function draw(id, svg) {
  byId(`${id}-section`).hidden = !svg;
  if (!svg) return;
  const drawing = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  // It may shrink by a third to fit, and then it scrolls.
  const minWidth = `${drawing.getAttribute("width") * 0.66}px`;
  Object.assign(drawing.style, { maxWidth: "100%", minWidth, height: "auto" });
  byId(id).replaceChildren(drawing);
}

/** Runs one piece of work in place of any that is still running. */
async function start(work) {
  pending.abort();
  const { signal } = (pending = new AbortController());
  byId("messages").replaceChildren();
  for (const section of document.querySelectorAll("section")) section.hidden = true;
  document.body.ariaBusy = "true";
  try {
    await work(signal);
  } catch (error) {
    if (!signal.aborted) say([error.message]);
  }
  if (!signal.aborted) document.body.ariaBusy = "false";
}

function taskOf(text) {
  if (/^\d+\t/m.test(text)) return "realize";
  return /^\s*([[{<]|dmrs\b|\(\S+ \/ )/.test(text) ? "generate" : "parse";
}

async function submit(signal) {
  const text = byId("input").value;
  const task = taskOf(text);
  byId("readings").hidden = true;
  if (task !== "parse") return realize(task, text, signal);
  const { results, messages, status } = await call(task, text.trim(), { n: READINGS }, signal);
  say(messages, status);
  const options = results.map(({ mrs }, index) => new Option(`reading ${index + 1}`, mrs));
  byId("readings").replaceChildren(...options);
  byId("readings").hidden = results.length < 2;
  if (results.length > 0) await realize("generate", results[0].mrs, signal);
}

async function realize(task, input, signal) {
  const options = { n: SENTENCES, ...(byId("exact").checked && EXACT) };
  const answer = await call(task, input, { ...options, details: true }, signal);
  const { results, messages, status, graph } = answer;
  say(messages, status);
  draw("graph", graph);
  byId("meaning").textContent = input;
  byId("results-section").hidden = results.length === 0 && byId("readings").hidden;
  const row = ({ surface, probability }, index) => {
    const better = element("button", { className: "better" }, "Better");
    better.ariaPressed = String(choices[task][input]?.surface === surface);
    better.hidden = results.length < 2 && task === "generate";
    better.onclick = () =>
      mark(task, input, options, surface, better).catch(({ message }) => say([message]));
    const onclick = () => select(results, index);
    return element(
      "li",
      {},
      element("button", { className: "sentence", dir: "auto", onclick }, surface),
      element("progress", { value: probability }),
      element("span", { className: "number quiet" }, `${(100 * probability).toFixed(1)}%`),
      better,
    );
  };
  byId("results").replaceChildren(...results.map(row));
  if (results.length > 0) select(results, 0);
}

function select(results, index) {
  [...byId("results").children].forEach((row, at) => (row.ariaCurrent = String(at === index)));
  byId("drawing-title").textContent = `Tree of “${results[index].surface}”`;
  draw("drawing", results[index].drawing);
  const rival = results[Math.max(index, 1)];
  byId("why-section").hidden = !rival?.features;
  if (rival?.features) explain(results[0], rival);
}

/** Lists the features that make the most difference between two results. */
function explain(best, rival) {
  const differences = new Map();
  for (const [result, sign] of [[best, 1], [rival, -1]]) {
    for (const { feature, value, weight } of result.features) {
      differences.set(feature, (differences.get(feature) ?? 0) + sign * value * weight);
    }
  }
  const reasons = [...differences].filter(([, difference]) => Math.abs(difference) > 0.005);
  reasons.sort(([, a], [, b]) => Math.abs(b) - Math.abs(a));
  const row = ([feature, difference]) => {
    const [className, sign] = difference > 0 ? ["number for", "+"] : ["number against", "−"];
    const amount = element("td", { className }, sign + Math.abs(difference).toFixed(2));
    return element("tr", {}, amount, element("td", {}, feature));
  };
  const lead = (best.score - rival.score).toFixed(2);
  byId("why-title").textContent = `Why the first beats “${rival.surface}” by ${lead}`;
  byId("why").replaceChildren(...reasons.slice(0, REASONS).map(row));
}

async function mark(task, input, options, surface, button) {
  const wasMarked = button.ariaPressed === "true";
  if (wasMarked) {
    delete choices[task][input];
  } else {
    const { training } = await call(task, input, { ...options, prefer: surface });
    if (!training) throw new Error("This sentence did not come out again, so it cannot be marked.");
    choices[task][input] = { surface, training };
  }
  for (const other of document.querySelectorAll(".better")) {
    other.ariaPressed = String(other === button && !wasMarked);
  }
  offerExports();
  sessionStorage.setItem("choices", JSON.stringify(choices));
}

function offerExports() {
  const buttons = Object.entries(EXPORTS).flatMap(([task, download]) => {
    const items = Object.values(choices[task]).map(({ training }) => training);
    const onclick = () => {
      const href = URL.createObjectURL(new Blob(items));
      element("a", { href, download }).click();
      URL.revokeObjectURL(href);
    };
    const label = `Export ${download} (${items.length})`;
    return items.length > 0 ? [element("button", { onclick }, label)] : [];
  });
  byId("exports").replaceChildren(...buttons);
}

byId("form").onsubmit = (event) => {
  event.preventDefault();
  start(submit);
};
byId("input").onkeydown = (event) => {
  const isLine = taskOf(event.target.value) === "parse" && !event.shiftKey && !event.isComposing;
  if (event.key === "Enter" && (isLine || event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    start(submit);
  }
};
byId("readings").onchange = ({ target }) =>
  start((signal) => realize("generate", target.value, signal));
for (const [name, text] of Object.entries(EXAMPLES)) {
  const onclick = () => (byId("input").value = text); // The click then submits the form.
  byId("examples").append(element("button", { onclick }, name));
}
offerExports();
byId("grammar").textContent = (await (await fetch("api/info")).json()).grammar;
