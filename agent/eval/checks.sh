# This comes before each script of a task.
set -euo pipefail
knock pull --all >/dev/null
began=$(knock clock get | jq -r .now)

# trigger WORKFLOW RECIPIENTS DATA [FLAG]... runs the draft.
trigger() { knock workflows run "$1" --recipients "$2" --data "$3" "${@:4}"; }

# sent prints a line of JSON for each message since the script began, oldest first.
sent() {
  local message
  knock messages list --all --since "$began" --format ndjson | tac | while read -r message; do
    knock messages content "$(jq -r .id <<<"$message")" | jq -c --argjson m "$message" '.data | {
      id: $m.id, recipient: $m.recipient, type: $m.channel.type, channel: $m.channel.key, subject: (.subject_line // .title),
      body: (.html_body // .body // .blocks[0].rendered // .template.blocks[0].content)}'
  done
}
