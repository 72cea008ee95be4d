prompt: |
  Make a workflow with the key cart-reminder that posts on the channel in-app, in the customer's language. We send item_count. In English it
  says "You left 1 item in your cart" or "You left 3 items in your cart", and in Spanish "Dejaste 1 artículo en tu carrito" or "Dejaste 3 artículos en tu carrito".
trajectory: {max_calls: 25}
checks:
  - name: both languages have both forms
    script: |
      for count in 1 5; do trigger cart-reminder user_01,user_04 "{\"item_count\": $count}"; done
      sent | jq -es 'map(.body | gsub("<[^>]*>|\\.|\n"; "")) == ["You left 1 item in your cart", "Dejaste 1 artículo en tu carrito",
        "You left 5 items in your cart", "Dejaste 5 artículos en tu carrito"]'
reference:
  calls:
    - {tool: load_resources, input: {resources: [translations]}}
    - tool: bash
      input:
        command: |
          edit() { jq "$2" "$1" >/tmp/new && mv /tmp/new "$1"; }
          edit translations/en/en.json '.cart = {one: "You left 1 item in your cart", other: "You left {{ count }} items in your cart"}'
          edit translations/es/es.json '.cart = {one: "Dejaste 1 artículo en tu carrito", other: "Dejaste {{ count }} artículos en tu carrito"}'
          mkdir -p workflows/cart-reminder
          jq -n '{name: "Cart reminder", steps: [{ref: "feed", type: "channel", channel_key: "in-app",
            template: {markdown_body: "{{ \"cart\" | t: count: data.item_count }}"}}]}' >workflows/cart-reminder/workflow.json
          knock push translations/en translations/es workflows/cart-reminder
  answer: I made cart-reminder and its texts in both languages, as drafts.
