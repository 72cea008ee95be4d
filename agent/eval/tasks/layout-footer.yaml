prompt: Every email needs our postal address at the bottom. It is 1 Sample Lane, Exampleton.
trajectory: {max_calls: 15}
checks:
  - name: both versions of the layout have the address after the content
    script: |
      for f in layouts/default/{html_layout.html,text_layout.txt}; do tr -d '\n' <$f | grep -q '{{ content }}.*1 Sample Lane, Exampleton'; done
  - name: only the layout changed
    script: test "$(cat /tmp/changed)" = layouts/default
rubric: The answer says that the address went into the shared layout.
reference:
  calls:
    - {tool: load_resources, input: {resources: [layouts]}}
    - tool: edit_file
      input: {path: layouts/default/html_layout.html, old_string: "  </body>", new_string: "    <p style=\"font-size: 12px;\">1 Sample Lane, Exampleton</p>\n  </body>"}
    - {tool: bash, input: {command: "echo '1 Sample Lane, Exampleton' >>layouts/default/text_layout.txt"}}
    - {tool: upsert_resource, input: {resource: layouts/default}}
  answer: The address is in the draft of the default layout, which every email uses, in its HTML and its text.
