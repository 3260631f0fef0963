# Mails a link to each execution that fails, at most once in 15 minutes for each workflow.
#
# It needs the SMTP connection `mail`. It hears only of the workflows that its publisher may view, so to cover them all,
# have an administrator publish it.
name: failure-alert
title: Alert on failures
run_title: ${{ trigger.data.workflow }} failed

trigger:
  type: event
  event: execution.failed
  key: trigger.data.workflow
  once_per: 15m

steps:
  - id: alert
    type: email
    title: Mail the operators
    with:
      connection: mail
      to: operators@example.com
      subject: ${{ trigger.data.workflow }} failed
      text: |
        ${{ trigger.data.error.message }}

        The execution that failed: ${{ trigger.data.url }}
        This alert's own: ${{ execution.url }}
