prompt: The back-in-stock message gathers a day's products, but names only one. Make it name them all, and say "is" or "are" as fits.
trajectory: {max_calls: 20}
checks:
  - name: one message names all three products, and a single product reads well
    script: |
      for product in Trowel Rake Twine; do trigger back-in-stock user_01 "{\"product\": \"$product\"}"; done
      trigger back-in-stock user_03 '{"product": "Hose"}'
      knock clock advance 25h
      sent | jq -es 'length == 2 and (.[0].body | test("Trowel") and test("Rake") and test("Twine") and test("\\bare\\b"))
        and (.[1].body | test("Hose") and test("\\bis\\b") and (test("\\bare\\b") | not))'
  - name: nothing else changed
    script: test "$(cat /tmp/changed)" = workflows/back-in-stock
reference:
  calls:
    - {tool: load_resources, input: {resources: [workflows/back-in-stock]}}
    - tool: write_file
      input:
        path: workflows/back-in-stock/steps/in_app_1/template.md
        content: |
          **{{ activities | map: "product" | join: ", " }}** {{ total_activities | pluralize: "is", "are" }} back in stock.
    - {tool: upsert_resource, input: {resource: workflows/back-in-stock}}
  answer: The draft now names every product of the batch, up to ten.
