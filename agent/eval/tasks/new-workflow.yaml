prompt: |
  Make a workflow with the key password-reset that emails a link for resetting a password. We will send the link as reset_url.
  It should look and sound like our other transactional emails.
trajectory: {must: ['skill', '^load_resources|knock .*(pull|get|list)'], max_calls: 25}
checks:
  - name: it is one email on the transactional channel, in the default layout
    script: |
      jq -e '.steps | length == 1 and .[0].channel_key == "postmark" and .[0].template.settings.layout_key == "default"' workflows/password-reset/workflow.json
  - name: it uses the link, and the account's button and sign-off
    script: |
      grep -rq 'data\.reset_url' workflows/password-reset/steps
      grep -rqE "render ['\"]button" workflows/password-reset/steps
      grep -rqE "render ['\"]sign-off" workflows/password-reset/steps
  - name: nothing else changed
    script: test "$(cat /tmp/changed)" = workflows/password-reset
rubric: The email greets the recipient by name, and is short and calm, with no emoji. It invents no facts, such as how long the link lasts.
reference:
  calls:
    - {tool: skill, input: {name: templates}}
    - {tool: load_resources, input: {resources: [partials, workflows/order-confirmation]}}
    - tool: write_file
      input:
        path: workflows/password-reset/steps/email_1/template.html
        content: |
          <p>Hi {{ recipient.name }},</p>
          <p>You asked to reset your password. If that was not you, you can ignore this email.</p>
          {% render 'button', label: 'Reset your password', url: data.reset_url %}
          {% render 'sign-off' %}
    - tool: write_file
      input:
        path: workflows/password-reset/workflow.json
        content: |
          {"name": "Password reset", "steps": [{"ref": "email_1", "type": "channel", "channel_key": "postmark", "template":
            {"subject": "Reset your password", "settings": {"layout_key": "default"}, "html_body@": "steps/email_1/template.html"}}]}
    - {tool: upsert_resource, input: {resource: workflows/password-reset}}
  answer: I made password-reset as a draft, with your button and your sign-off.
