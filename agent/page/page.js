// The page draws a conversation's events. All text goes in as text nodes, never as markup.
const $ = (id) => document.getElementById(id);
const runs = new Map(); // a run's number to its section, its open reply and its calls
const open = new Set(); // the runs that have not ended
let conversation = location.hash.slice(1);
let last = 0;
let following = false;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function showStatus(problem) {
  $("status").textContent = problem ?? (open.size ? "Working…" : "");
  $("status").className = problem ? "failed" : "";
  $("stop").hidden = open.size === 0;
}

async function request(path, options = {}) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(`v1/conversations${path}`, { ...options, headers: token ? { Authorization: `Bearer ${token}` } : {} });
  if (response.ok) return response;
  if (response.status === 401) {
    $("login").hidden = false;
    $("token").focus();
  }
  const body = await response.json().catch(() => ({}));
  throw Object.assign(new Error(body.error ?? response.statusText), { final: response.status < 500 });
}

const route = (rest) => `/${encodeURIComponent(conversation)}/${rest}`;

function fold(label, body, lines) {
  const details = element("details", "", element("summary", "", label), body);
  details.open = lines <= 16;
  return details;
}

function drawDiff(diff) {
  let inHunk = false;
  let files = 0;
  const lines = diff.trimEnd().split("\n").map((line, i, all) => {
    if (line.startsWith("diff ") || line.startsWith("--- ") && all[i + 1]?.startsWith("+++ ") && all[i + 2]?.startsWith("@@")) inHunk = false;
    if (line.startsWith("@@")) inHunk = true;
    if (!inHunk && line.startsWith("+++ ")) files++;
    return element("span", inHunk ? { "+": "added", "-": "removed", "@": "hunk" }[line[0]] ?? "" : "file", line);
  });
  return fold(files > 1 ? `Changes to ${files} files` : "Changes", element("pre", "diff", ...lines), lines.length / 2);
}

const note = (run, text, className = "") => run.section.append(element("p", `note ${className}`, text));

const draw = {
  prompt(run, e) {
    open.add(e.run);
    run.section.append(element("div", "prompt", e.text));
  },
  text(run, e) {
    run.reply ??= run.section.appendChild(element("div", "reply"));
    run.reply.append(e.text);
  },
  retry(run) {
    run.reply?.remove();
    run.reply = null;
  },
  reply(run, e) {
    draw.retry(run);
    if (e.text) run.section.append(element("div", "reply", e.text));
  },
  tool_call(run, e) {
    const input = e.tool === "bash" && typeof e.input.command === "string" ? e.input.command : JSON.stringify(e.input);
    const call = element("div", "call running", element("pre", "input", element("span", "tool", e.tool === "bash" ? "$" : e.tool), input));
    run.calls.set(e.call_id, run.section.appendChild(call));
  },
  effect: (run, e) => run.calls.get(e.call_id)?.append(element("p", "note", `About to ${e.text}`)),
  tool_result(run, e) {
    const call = run.calls.get(e.call_id);
    const lines = e.text.trimEnd().split("\n").length;
    call.className = e.is_error ? "call error" : "call";
    call.append(fold(`${e.is_error ? "Error" : "Output"}, ${lines} line${lines === 1 ? "" : "s"}`, element("pre", "output", e.text), lines));
    if (e.diff) call.append(drawDiff(e.diff));
  },
  summary: (run) => note(run, "The earlier conversation was summarized to save room."),
  done(run, e) {
    open.delete(e.run);
    if (e.status !== "completed") note(run, `Stopped: ${e.text}`, "failed");
  },
};

function show(e) {
  if (!runs.has(e.run)) runs.set(e.run, { section: $("log").appendChild(element("section", "")), calls: new Map() });
  const scroller = $("scroller");
  const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
  if (Object.hasOwn(draw, e.type)) draw[e.type](runs.get(e.run), e);
  if (atEnd || e.type === "prompt") scroller.scrollTop = scroller.scrollHeight;
  last = e.id;
  showStatus();
}

async function readEvents() {
  const response = await request(route(`events?follow=true&after=${last}`));
  showStatus();
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    lines.forEach((line) => show(JSON.parse(line)));
  }
}

// follow reads events for as long as the page is open, and resumes after a break.
async function follow() {
  if (following || !conversation) return;
  for (following = true; following; ) {
    try {
      await readEvents();
    } catch (error) {
      following = !error.final;
      showStatus(error.final ? error.message : "Reconnecting…");
    }
    if (following) await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}

$("composer").addEventListener("submit", async (event) => {
  event.preventDefault();
  if ($("send").disabled) return;
  $("send").disabled = true;
  try {
    const response = await request(conversation ? route("messages") : "", { method: "POST", body: JSON.stringify({ text: $("text").value }) });
    ({ conversation } = await response.json());
    history.replaceState(null, "", `#${conversation}`);
    $("text").value = "";
    follow();
  } catch (error) {
    showStatus(error.message);
  }
  $("send").disabled = false;
});

$("text").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  $("composer").requestSubmit();
});

$("stop").addEventListener("click", () => request(route("cancel"), { method: "POST" }).catch((error) => showStatus(error.message)));

$("login").addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", $("token").value.trim());
  $("login").hidden = true;
  showStatus();
  if ($("text").value) $("composer").requestSubmit();
  follow();
});

addEventListener("hashchange", () => location.reload());
follow();
