# Reads the events of go test -json. Prints each package's result, and the output of what
# failed or was skipped. With every tool installed, only a fuzz seed has a reason to skip.
def key: "\(.Package) \(.Test // "")";

foreach (inputs | fromjson? // {Action: "build-output", Output: (. + "\n")}) as $event (
  {output: {}};
  ($event | key) as $key
  | .show = ""
  | if $event.Action == "output" then
      .output[$key] += $event.Output
    elif $event.Action == "build-output" then
      .show = $event.Output
    elif $event.Action == "fail" or ($event.Action == "pass" and $event.Test == null) then
      .show = (.output[$key] // "" | sub("^PASS\n"; ""))
    elif $event.Action == "skip" and ($event.Test // "Fuzz" | startswith("Fuzz") | not) then
      .show = "SKIPPED: \($key)\n\(.output[$key])"
    else . end
  # A test that a panic or a timeout cut short has no event of its own.
  | if $event.Action == "fail" and $event.Test == null then
      .show = ([.output | to_entries[] | select(.key != $key and (.key | startswith($key))) | .value] | add) + .show
    else . end
  | if $event.Action | IN("pass", "fail", "skip") then del(.output[$key]) else . end;
  .show
)
