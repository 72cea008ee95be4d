// The list of earlier conversations.
import { $, button, element, json, pathOf, request } from "./api.js";

const stateWords = { working: "working", waiting: "needs approval" };

export class List {
  #cursor = "";

  /** current gives the open conversation's id, and guard reports what an action throws. */
  constructor(current, guard) {
    this.current = current;
    this.guard = guard;
    $("more").addEventListener("click", guard(() => this.#load(this.#cursor)));
  }

  refresh() {
    return this.#load("");
  }

  async #load(cursor) {
    const page = await json("GET", `conversations?cursor=${encodeURIComponent(cursor)}`);
    if (!cursor) $("list").replaceChildren();
    $("list").append(...page.conversations.map((c) => this.#item(c)));
    this.#cursor = page.next;
    $("more").hidden = !page.next;
  }

  #item(c) {
    const when = new Date(c.created).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const state = c.foreign ? "other settings" : stateWords[c.state];
    const link = element("a", "", c.title, element("small", "", state ?? when));
    link.href = `#${c.conversation}`;
    link.title = c.title;
    if (c.conversation === this.current()) link.ariaCurrent = "page";
    const remove = button("×", "", this.guard(() => this.#delete(c)));
    remove.ariaLabel = `Delete ${c.title}`;
    return element("li", "", link, remove);
  }

  async #delete(c) {
    if (!confirm(`Delete “${c.title}”, with its files? This cannot be undone.`)) return;
    await request("DELETE", pathOf(c.conversation));
    if (c.conversation === this.current()) location.assign("./");
    else await this.refresh();
  }
}
