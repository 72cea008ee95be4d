// Ties the page together: signing in, sending, and keeping the open conversation current.
import { $, json, pathOf, request } from "./api.js";
import { Log } from "./draw.js";
import { List } from "./list.js";

const foreignNotice = "This conversation was begun with another account, environment or branch. " +
  "It goes on only when a server with those settings runs. You can delete it, or start a new one.";

let conversation = decodeURIComponent(location.hash.slice(1));
let foreign = false;
let unsent = null; // The message being sent, with the key that makes a second try harmless.
let wake = () => {};

function showProblem(text) {
  $("problem").textContent = text;
  $("problem").hidden = !text;
}

function showSignIn() {
  const tried = sessionStorage.getItem("token") !== null;
  sessionStorage.removeItem("token");
  if (tried) $("refused").textContent = "That is not this server's token.";
  if (tried) $("refused").hidden = false;
  $("login").hidden = false;
  $("app").hidden = $("logout").hidden = $("menu").hidden = true;
  $("token").focus();
}

/** guard makes a handler that shows what went wrong. */
const guard = (action) => async (...args) => {
  try {
    showProblem("");
    await action(...args);
  } catch (error) {
    if (error.status === 401) showSignIn();
    else showProblem(error.message);
  }
  wake();
};

const list = new List(() => conversation, guard);
const log = new Log({
  decide: guard((id, approve) => request("POST", `${pathOf(conversation)}/approvals/${id}`, { body: { approve } })),
  retry: guard(() => send("Try that again, from where it stopped.")),
});

function showStatus() {
  $("status").textContent = foreign ? foreignNotice : log.status(Date.now());
  $("stop").hidden = foreign || !log.busy;
}

async function readEvents() {
  const response = await request("GET", `${pathOf(conversation)}/events?wait=false&html=true&after=${log.last}`);
  const events = (await response.text()).split("\n").filter(Boolean).map((line) => JSON.parse(line));
  events.forEach((e) => log.show(e));
  const changesState = events.some((e) => ["prompt", "approval", "decision", "done"].includes(e.type));
  if (changesState || log.busy && events.length === 0) ({ foreign = false } = await json("GET", pathOf(conversation)));
  if (changesState) await list.refresh();
}

// poll asks often and briefly. A browser allows a server only six open connections,
// which as many tabs would use up with streams.
async function poll() {
  let lost = false;
  for (;;) {
    try {
      if (conversation && !$("app").hidden) await readEvents();
      if (lost) showProblem("");
      lost = false;
    } catch (error) {
      lost = error.status !== 401;
      if (lost) showProblem(error.status === 404 ? "There is no such conversation. It may have been deleted." : `${error.message} Trying again…`);
      else showSignIn();
    }
    showStatus();
    await new Promise((resolve) => {
      wake = resolve;
      setTimeout(resolve, log.busy && !lost && !foreign && !document.hidden ? 250 : 3000);
    });
  }
}

async function send(text) {
  if ($("send").disabled || !text) return false;
  $("send").disabled = true;
  try {
    if (unsent?.text !== text) unsent = { text, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    conversation ||= (await json("POST", "conversations")).conversation;
    history.replaceState(null, "", `#${conversation}`);
    await request("POST", `${pathOf(conversation)}/messages`, { body: { text, ask: true }, headers: { "Idempotency-Key": unsent.key } });
    unsent = null;
    return true;
  } finally {
    $("send").disabled = false;
  }
}

async function enter() {
  const about = await json("GET", "about");
  $("about").textContent = [...about.labels, about.model].join(" · ");
  $("login").hidden = $("refused").hidden = true;
  $("app").hidden = $("menu").hidden = false;
  $("logout").hidden = sessionStorage.getItem("token") === null;
  $("text").focus();
  await list.refresh();
}

function onSubmit(id, action) {
  $(id).addEventListener("submit", (event) => event.preventDefault());
  $(id).addEventListener("submit", guard(action));
}

onSubmit("composer", async () => {
  const text = $("text").value.trim();
  const sent = await send(text);
  if (sent && $("text").value.trim() === text) $("text").value = "";
});

onSubmit("login", async () => {
  sessionStorage.setItem("token", $("token").value.trim());
  $("token").value = "";
  await enter().catch((error) => {
    showSignIn();
    if (error.status !== 401) $("refused").textContent = error.message;
  });
});

$("text").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  $("composer").requestSubmit();
});

$("stop").addEventListener("click", guard(() => request("POST", `${pathOf(conversation)}/cancel`)));
$("menu").addEventListener("click", () => ($("menu").ariaExpanded = $("menu").ariaExpanded !== "true"));
$("logout").addEventListener("click", () => {
  sessionStorage.removeItem("token");
  location.reload();
});

addEventListener("hashchange", () => location.reload());
document.addEventListener("visibilitychange", () => wake());
await guard(enter)();
poll();
