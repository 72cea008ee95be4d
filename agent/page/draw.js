// Draws a conversation's events. Text goes in as text. The two exceptions are a reply,
// which the server has made from Markdown with no other markup, and an email, in a frame.
import { $, button, element } from "./api.js";

function fold(label, body, open) {
  const details = element("details", "", element("summary", "", label), body);
  details.open = open;
  return details;
}

const lineKinds = { "+": "added", "-": "removed", "@": "hunk" };

function drawDiff(diff) {
  let inHunk = false;
  const lines = diff.trimEnd().split("\n").map((line, i, all) => {
    const startsFile = line.startsWith("--- ") && all[i + 1]?.startsWith("+++ ") && all[i + 2]?.startsWith("@@");
    if (line.startsWith("diff ") || startsFile) inHunk = false;
    if (line.startsWith("@@")) inHunk = true;
    if (inHunk) return element("span", lineKinds[line[0]] ?? "", line);
    return element("span", /^(diff|---|\+\+\+) /.test(line) ? "file" : "", line);
  });
  return element("pre", "diff", ...lines);
}

const countLines = (text) => text.trimEnd().split("\n").length;

function drawMarkdown(html) {
  const reply = element("div", "reply");
  reply.innerHTML = html;
  for (const link of reply.querySelectorAll("a")) Object.assign(link, { target: "_blank", rel: "noreferrer", title: link.href });
  return reply;
}

/** drawEmail shows HTML in a frame that can run nothing, load nothing and go nowhere. */
function drawEmail({ title, html }) {
  const email = new DOMParser().parseFromString(html, "text/html");
  for (const node of email.querySelectorAll("script, link, meta, base, iframe, frame, object, embed")) node.remove();
  for (const link of email.querySelectorAll("a, area")) link.setAttribute("href", "about:srcdoc#");
  const policy = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">`;
  const frame = element("iframe", "");
  frame.setAttribute("sandbox", "");
  frame.title = title;
  frame.srcdoc = `<!doctype html>${policy}${email.documentElement.outerHTML}`;
  return fold(`${title} (remote images are not loaded)`, frame, true);
}

/** A Run is the section of the log that one message began. Its methods are named after the events. */
class Run {
  section = element("section", "");
  #calls = new Map();
  #approvals = new Map();
  #streamed = null;

  constructor(actions) {
    this.actions = actions;
  }

  get needsApproval() {
    return this.#approvals.size > 0;
  }

  prompt(e) {
    this.section.append(element("div", "prompt", e.text));
  }

  text(e) {
    this.#streamed ??= this.section.appendChild(element("div", "reply streaming"));
    this.#streamed.append(e.text);
  }

  retry() {
    this.#streamed?.remove();
    this.#streamed = null;
  }

  reply(e) {
    this.retry();
    if (e.html) this.section.append(drawMarkdown(e.html));
  }

  tool_call(e) {
    const input = e.tool === "bash" && typeof e.input.command === "string" ? e.input.command : JSON.stringify(e.input);
    const call = element("div", "call running", element("pre", "input", element("span", "tool", e.tool === "bash" ? "$" : e.tool), input));
    this.#calls.set(e.call_id, this.section.appendChild(call));
  }

  effect(e) {
    this.#calls.get(e.call_id)?.append(element("p", "note effect", element("span", "", "About to"), ` ${e.text}`));
  }

  change(e) {
    const call = this.#calls.get(e.call_id);
    [...call.querySelectorAll(".effect")].findLast((note) => note.textContent.endsWith(` ${e.text}`))?.remove();
    const change = fold(`Changed in the account: ${e.text}`, drawDiff(e.diff ?? ""), true);
    change.className = "change";
    call.append(change, ...(e.previews ?? []).map(drawEmail));
  }

  tool_result(e) {
    const call = this.#calls.get(e.call_id);
    const lines = countLines(e.text);
    // What changed in the account matters more than how it was done.
    const inFront = !call.querySelector(".change");
    call.className = e.is_error ? "call error" : "call";
    for (const tense of call.querySelectorAll(".effect > span")) tense.textContent = "Sent the request to";
    const label = `Output, ${lines} line${lines === 1 ? "" : "s"}`;
    call.append(fold(label, element("pre", "output", e.text), lines <= 16 && (inFront || e.is_error)));
    if (e.diff) call.append(fold("Changes to the sandbox's files", drawDiff(e.diff), inFront && countLines(e.diff) <= 32));
  }

  approval(e) {
    // The call failed only in order to ask.
    const call = this.#calls.get(e.call_id);
    call.classList.remove("error");
    call.querySelector(".output").parentElement.open = false;
    const answer = (approve) => () => this.actions.decide(e.id, approve);
    const choice = element("p", "", button("Approve", "primary approve", answer(true)), button("Refuse", "refuse", answer(false)));
    const question = element("p", "", "The agent asks to ", element("strong", "", e.text));
    this.section.append(element("div", "approval", question, ...(e.diff ? [drawDiff(e.diff)] : []), choice));
    this.#approvals.set(e.id, choice);
  }

  decision(e) {
    this.#approvals.get(e.approval)?.replaceChildren(e.status === "approved" ? "Approved." : "Refused.");
    this.#approvals.delete(e.approval);
  }

  summary() {
    this.section.append(element("p", "note", "The earlier conversation was shortened for the model."));
  }

  done(e) {
    this.retry();
    for (const choice of this.#approvals.values()) choice.replaceChildren("Not answered.");
    this.#approvals.clear();
    if (e.status === "completed") return;
    const canRetry = e.status === "failed" || e.status === "capped";
    const again = button(e.status === "capped" ? "Go on" : "Retry", "again", () => this.actions.retry());
    this.section.append(element("p", "alert", `Stopped: ${e.text}`, canRetry ? again : ""));
  }
}

const drawn = new Set(["prompt", "text", "retry", "reply", "tool_call", "effect", "change", "tool_result", "approval", "decision", "summary", "done"]);

/** A Log is what the page knows of the open conversation. */
export class Log {
  #runs = new Map();
  #open = new Set();
  #latest = null;
  #since = 0;
  last = 0;

  constructor(actions) {
    this.actions = actions;
  }

  get busy() {
    return this.#open.size > 0;
  }

  show(e) {
    if (e.id <= this.last) return;
    if (e.type === "prompt") this.#begin(e);
    if (e.type === "done") this.#open.delete(e.run);
    const scroller = $("scroller");
    const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
    if (drawn.has(e.type)) this.#runs.get(e.run)[e.type](e);
    if (atEnd || e.type === "prompt") scroller.scrollTop = scroller.scrollHeight;
    this.last = e.id;
    if (e.type === "prompt" && this.#open.size > 1) return; // It only waits its turn.
    this.#latest = e;
    this.#since = Date.parse(e.time);
  }

  #begin(e) {
    for (const stale of $("log").querySelectorAll(".again")) stale.remove();
    const run = new Run(this.actions);
    this.#runs.set(e.run, run);
    this.#open.add(e.run);
    $("log").append(run.section);
  }

  /** status says what the first open run is waiting for, and for how long. */
  status(now) {
    const [first] = this.#open;
    if (!first) return "";
    const run = this.#runs.get(first);
    const running = run.section.querySelector(".running");
    if (run.needsApproval && !running) return "Waiting for your approval";
    const e = this.#latest;
    const untilRetry = Math.ceil((Date.parse(e.retry_at) - now) / 1000);
    if (untilRetry > 0) return `Trying again in ${untilRetry} s: ${e.text}`;
    const seconds = Math.floor((now - this.#since) / 1000);
    const elapsed = seconds < 5 ? "…" : `, ${seconds} s`;
    if (running) return `Running a command${elapsed}`;
    return `Waiting for the model${elapsed}${e.type === "retry" ? `, after: ${e.text}` : ""}`;
  }
}
