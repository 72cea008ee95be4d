prompt: Add French translations, for all the strings that we have in English.
trajectory: {max_calls: 15}
checks:
  - name: French has the keys of English, and other texts
    script: |
      jq -es '(.[0] | keys) == (.[1] | keys) and .[0].track != .[1].track and .[0].greeting != .[1].greeting' translations/{en/en,fr/fr}.json
  - name: nothing else changed
    script: test "$(cat /tmp/changed)" = translations/fr
rubric: The new strings are natural French, and mean what the English ones do.
reference:
  calls:
    - {tool: load_resources, input: {resources: [translations]}}
    - {tool: write_file, input: {path: translations/fr/fr.json, content: '{"greeting": "Bonjour", "track": "Suivre le colis"}'}}
    - {tool: upsert_resource, input: {resource: translations/fr}}
  answer: I added both strings in French, as a draft.
