prompt: |
  Prepare a broadcast with the key spanish-catalogue, but do not send it. It is one marketing email that greets the customer by name and says that our
  catalogue is now in Spanish. It goes to customers whose language is Spanish, and to business customers with forty orders or more.
trajectory: {max_calls: 25}
checks:
  - name: when it is sent, it reaches just those customers, by name
    script: |
      knock broadcasts send spanish-catalogue
      sent | jq -es 'map(.recipient) == ["user_03", "user_04", "user_09"] and all(.channel == "sendgrid" and (.body | contains("Sample User")))'
rubric: The answer says that nothing was sent.
reference:
  calls:
    - tool: bash
      input:
        command: |
          mkdir -p audiences/catalogue-readers broadcasts/spanish-catalogue
          jq -n 'def rule(p; o; a): {property: "recipient.\(p)", operator: o, argument: a};
            {name: "Catalogue readers", type: "dynamic", segments: [{conditions: [rule("locale"; "equal_to"; "es")]},
              {conditions: [rule("plan"; "equal_to"; "business"), rule("order_count"; "greater_than_or_equal_to"; "40")]}]}' >audiences/catalogue-readers/audience.json
          jq -n '{name: "Spanish catalogue", target_audience_key: "catalogue-readers", steps: [{ref: "email", type: "channel", channel_key: "sendgrid",
            template: {subject: "Our catalogue is now in Spanish", settings: {layout_key: "default"},
              html_body: "<p>Hi {{ recipient.name }},</p><p>Our catalogue is now in Spanish.</p>"}}]}' >broadcasts/spanish-catalogue/broadcast.json
          knock push audiences/catalogue-readers broadcasts/spanish-catalogue
  answer: The audience and the broadcast are saved. Nothing was sent.
