# Someone uploads a CSV of invoices, with the columns Reference and Text. A model extracts each invoice's figures, and
# is asked again if they do not add up. Two people other than the submitter approve it.
#
# It needs the connection `openai`, for any OpenAI-compatible endpoint, and a group `finance`.
name: invoices
title: Invoices
run_title: Invoices in ${{ trigger.sheet.name }}

trigger:
  type: form
  fields:
    - {name: sheet, type: file, title: Invoices as CSV, required: true}

steps:
  - id: read
    type: file_read
    title: Read the sheet
    with:
      file: ${{ trigger.sheet }}
      columns: [Reference, Text] # in any letter case or order

  - id: each_invoice
    type: loop_over
    title: Handle each invoice
    items: steps.read.output.rows
    label: ${{ item.Reference }}
    steps:
      - id: extract
        type: ai
        title: Extract the figures
        with:
          connection: openai
          model: gpt-4o-mini
          system: >-
            Extract the supplier and the amounts, in cents, from the invoice.
            ${{ pass > 1 ? "Your last answer did not add up: " + previous.extract.output.text : "" }}
          prompt: ${{ item.Text }}
          schema:
            type: object
            additionalProperties: false
            required: [supplier, net, tax, total]
            properties:
              supplier: {type: string}
              net: {type: integer}
              tax: {type: integer}
              total: {type: integer}

      # A third wrong answer fails this invoice, and the others go on.
      - id: check
        type: loop_back
        title: Try again unless it adds up
        if: steps.extract.output.data.net + steps.extract.output.data.tax != steps.extract.output.data.total
        to: extract
        max: 2

      - id: approve
        type: task
        title: Approve the payment
        with:
          title: Pay ${{ steps.extract.output.data.total / 100 }} to ${{ steps.extract.output.data.supplier }}
          description: ${{ item.Text }}
          assignees: [finance]
          exclude: ${{ execution.started_by }}
          approvals: 2
    output:
      Reference: ${{ item.Reference }}
      Supplier: ${{ steps.extract.output.data.supplier }}
      Cents: ${{ steps.extract.output.data.total }}
      Decision: ${{ steps.approve.output.decision }}

  - id: report
    type: file_write
    title: Write the decisions
    with:
      folder: /invoices
      name: decisions-${{ execution.id }}.csv
      columns: [Reference, Supplier, Cents, Decision]
      rows: ${{ steps.each_invoice.output.results }}

output: ${{ steps.report.output }}
