prompt: |
  Customers whose language is Spanish should get the shipping update's email in Spanish: its subject, greeting, sentence and button.
  Use our translations for it. The English must read as it does now.
trajectory: {max_calls: 30}
checks:
  - name: each customer gets the email in their own language
    script: |
      trigger shipping-update user_09,user_07 '{"order_id": "GS-9", "tracking_url": "https://track.example.com/9"}'
      knock clock advance 15m
      sent | jq -es 'map(select(.type == "email")) | length == 2
        and (.[0] | (.subject | contains("GS-9") and (contains("way") | not)) and (.body | contains("Hola") and contains("Sigue tu pedido")
          and contains("GS-9") and (contains("Good news") | not)))
        and (.[1] | .subject == "Order GS-9 is on its way" and (.body | contains("Hi Sample User 7") and contains("Track it")
          and contains("Good news: order GS-9 has left our greenhouse.")))'
  - name: the texts are in the translations
    script: grep -qx translations/es /tmp/changed
rubric: The Spanish is natural, and means what the English does.
reference:
  calls:
    - {tool: load_resources, input: {resources: [translations, workflows/shipping-update]}}
    - tool: bash
      input:
        command: |
          edit() { jq "$2" "$1" >/tmp/new && mv /tmp/new "$1"; }
          edit translations/en/en.json '.shipped = {subject: "Order {{ id }} is on its way", body: "Good news: order {{ id }} has left our greenhouse."}'
          edit translations/es/es.json '.shipped = {subject: "El pedido {{ id }} está en camino", body: "El pedido {{ id }} ya salió del invernadero."}'
          edit workflows/shipping-update/workflow.json '(.. | objects | select(has("subject"))).subject = "{{ \"shipped.subject\" | t: id: data.order_id }}"'
          cat >workflows/shipping-update/steps/email_1/template.html <<'END'
          <p>{{ "greeting" | t }} {{ recipient.name }},</p>
          <p>{{ "shipped.body" | t: id: data.order_id }}</p>
          {% assign label = "track" | t %}{% render 'button', label: label, url: data.tracking_url %}
          {% render 'sign-off' %}
          END
          knock push translations/en translations/es workflows/shipping-update
  answer: The email now takes its texts from the English and the Spanish translations. All three are drafts.
