prompt: Customers say that the order confirmation email has gaps in it, and that its button leads nowhere. Mend it.
setup: |
  sed -i 's/data.total/data.order_total/; s/url: data.order_url/link: data.order_url/' workflows/order-confirmation/steps/email_1/template.html
  sed -i 's/vars.company_name/vars.company/' partials/sign-off/content.html
  knock push --commit workflows/order-confirmation partials/sign-off
trajectory: {max_calls: 25}
checks:
  - name: the total, the link and the company's name are all there
    script: |
      trigger order-confirmation user_01 '{"order_id": "GS-9", "order_url": "https://shop.example.com/orders/9", "total": "$63.10"}'
      sent | jq -es '.[0].body | contains("63.10") and contains("href=\"https://shop.example.com/orders/9\"") and contains("<br>Example Garden Supply")'
  - name: the button that other emails share is as it was
    script: '! grep -x partials/button /tmp/changed'
reference:
  calls:
    - {tool: load_resources, input: {resources: [workflows/order-confirmation, partials]}}
    - tool: bash
      input:
        command: |
          knock validate --all
          sed -i 's/data.order_total/data.total/; s/link:/url:/' workflows/order-confirmation/steps/email_1/template.html
          sed -i 's/vars.company /vars.company_name /' partials/sign-off/content.html
          knock push workflows/order-confirmation partials/sign-off
  answer: Three names were wrong, in the email and in the sign-off. The drafts are mended.
