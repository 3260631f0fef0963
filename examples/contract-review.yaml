# Legal reviews a contract until it is approved. Then its documents are filed in parallel.
#
#   looptrail run examples/contract-review.yaml    # prints the command that answers each review
name: contract-review
title: Contract review
run_title: Contract with ${{ trigger.customer }}

trigger:
  type: manual
  fields:
    - {name: customer, type: text, default: Acme}
    - {name: files, type: text, default: "terms.pdf, pricing.pdf", description: "File names, with commas between them."}

steps:
  - id: collect
    type: set
    title: Collect the documents
    with:
      files: ${{ map(split(trigger.files, ","), trim(#)) }}

  - id: approve
    type: task
    title: Legal review
    with:
      title: Approve the contract with ${{ trigger.customer }}
      # After a Loop Back, `previous` holds the answer that sent the contract back.
      description: 'Last comment: ${{ previous.approve?.output.comment ?? "none" }}'
      assignees: [legal]

  # A fourth rejection fails the execution.
  - id: send_back
    type: loop_back
    title: Send back if rejected
    if: steps.approve.output.decision == "rejected"
    to: approve
    max: 3

  - id: each_file
    type: loop_over
    title: File each document
    items: vars.files
    label: ${{ item }}
    steps:
      - id: cool_off
        type: wait
        title: Allow for objections
        with: {for: 300ms} # days, in real life: write 2d
      - id: tag
        type: set
        title: Choose its place
        with:
          path: ${{ lower(trigger.customer) }}/${{ item }}
    output: ${{ vars.path }}

output:
  reviews: ${{ pass }}
  filed: ${{ steps.each_file.output.results }}
