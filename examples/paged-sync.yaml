# Copies customers from a paged API to a CRM: a pass for each page, and an item for each customer on it.
#
# `looptrail serve --demo` serves both sides as a sample API, and prints the command that starts this.
name: paged-sync
title: Paged customer sync

trigger:
  type: manual
  fields:
    - {name: api, type: text, required: true, description: The base URL of the sample API.}

# Variables outlive a pass; step results do not.
vars: {cursor: null, synced: 0}

steps:
  - id: fetch
    type: http
    title: Fetch a page
    with:
      url: ${{ trigger.api }}/customers
      query:
        cursor: ${{ vars.cursor }} # null is left out

  - id: each_customer
    type: loop_over
    title: Copy each customer
    items: steps.fetch.output.body.customers
    label: ${{ item.name }}
    concurrency: 4
    steps:
      # A PUT is safe to repeat, so a 503 or a broken connection is tried again.
      - id: upsert
        type: http
        title: Save the contact
        with:
          method: PUT
          url: ${{ trigger.api }}/contacts/${{ item.id }}
          json: ${{ item }}

  - id: advance
    type: set
    title: Note the progress
    with:
      cursor: ${{ steps.fetch.output.body.next }}
      synced: ${{ vars.synced + steps.each_customer.output.succeeded }}

  - id: next_page
    type: loop_back
    title: Go on to the next page
    if: vars.cursor != null
    to: fetch
    max: 100

output:
  pages: ${{ pass }}
  synced: ${{ vars.synced }}
