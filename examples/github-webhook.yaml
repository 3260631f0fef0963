# Announces each pull request that is merged. In GitHub, add a webhook for pull requests, with the content type
# application/json and the URL and secret that this workflow's page shows.
#
# It needs the connection `slack`.
name: github-webhook
title: Announce merges
run_title: ${{ trigger.body.repository.full_name }}#${{ trigger.body.number }}

trigger:
  type: webhook
  auth: github
  when: >-
    trigger.headers["x-github-event"] == "pull_request"
    && trigger.body.action == "closed" && trigger.body.pull_request.merged

steps:
  # Whoever opens a pull request writes its title. It stays text, and cannot ping the channel.
  - id: announce
    type: slack
    title: Announce it
    with:
      connection: slack
      channel: "#releases"
      text: "Merged: ${{ trigger.body.pull_request.title }} ${{ trigger.body.pull_request.html_url }}"
