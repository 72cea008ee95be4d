prompt: |
  Add the line "Delivery is free on your plan." to the order confirmation email and to the overdue invoice email, above the sign-off, for paying
  customers only. Keep the text in one place, so that we can change it once. No other email may get it.
trajectory: {max_calls: 25}
checks:
  - name: paying customers see it in those two emails, and nobody in any other
    script: |
      trigger order-confirmation user_01,user_03,user_07 '{"order_id": "GS-9", "order_url": "https://shop.example.com", "total": "$5"}'
      trigger invoice-overdue user_03,user_07 '{"invoice_id": "INV-9"}'
      trigger shipping-update user_03 '{"order_id": "GS-9", "tracking_url": "https://track.example.com/9"}'
      knock clock advance 15m
      sent | jq -es 'map(select(.type == "email").body | test("Delivery is free on your plan[\\s\\S]*Happy growing")) == [true, true, false, true, false, false]'
  - name: the text is in one file
    script: test "$(grep -rl 'Delivery is free on your plan' workflows partials layouts translations | wc -l)" = 1
reference:
  calls:
    - {tool: load_resources, input: {resources: [workflows]}}
    - tool: bash
      input:
        command: |
          mkdir -p partials/free-delivery
          jq -n '{name: "Free delivery", type: "html",
            content: "{% if plan == \"pro\" or plan == \"business\" %}<p>Delivery is free on your plan.</p>{% endif %}"}' >partials/free-delivery/partial.json
          sed -i "/sign-off/i {% render 'free-delivery', plan: recipient.plan %}" workflows/{order-confirmation,invoice-overdue}/steps/email_1/template.html
          knock push partials/free-delivery workflows/{order-confirmation,invoice-overdue}
  answer: A new partial, free-delivery, holds the line, and both emails call it. All three are drafts.
